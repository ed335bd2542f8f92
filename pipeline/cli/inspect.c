#include "formats/bundle/stored.h"
#include "formats/io/figures.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/print.h"

#include <inttypes.h>

static const char *const role_names[ROLES] = {"base", "remove", "add", "next"};

static const char *form_of(const struct index *index) {
    return index->flags & INDEX_PATCH ? "patch" : index->kind == FILE_IMAGE ? "image" : "bundle";
}

static uint64_t table_bytes(const struct layer *layer) {
    const struct frame *last = &layer->frames[layer_frames(layer) - 1];
    return last->table_offset + last->table_size - layer->frames[0].table_offset;
}

static void describe_as_json(const struct stored *file, const xorpack_info *info,
                             const char *base_id) {
    const struct index *index = &file->index;
    json_t *layers = must_have(json_array());
    for (const struct layer *layer = index->layers; layer < index->layers + index->layer_count;
         layer++)
        if (json_array_append_new(layers,
                                  json_pack("{ss ss si sI sI sI}", "role", role_names[layer->role],
                                            "layout", layout_names[layer->layout], "bits",
                                            (int)layer->bits, "keys", (json_int_t)layer->keys.count,
                                            "shards", (json_int_t)layer_shards(layer),
                                            "table_bytes", (json_int_t)table_bytes(layer))))
            must_have(NULL);
    char seed[24]; /* as text, since JSON readers round large numbers */
    snprintf(seed, sizeof seed, "%" PRIu64, info->seed);
    print_json(json_pack(
        "{ss si sI sI si ss ss si ss sf ss ss? sb sb sI sI sI so}", "form", form_of(index),
        "format_version", (int)info->format_version, "keys", (json_int_t)info->keys, "shards",
        (json_int_t)info->shards, "bits", (int)info->bits, "layout", info->layout, "key_type",
        info->key_type_name, "digest_length", (int)info->digest_length, "seed", seed,
        "false_positive_rate", info->false_positive_rate, "content_id", info->content_id, "base_id",
        base_id, "exclude", (int)(index->flags & INDEX_EXCLUDE), "universe",
        (int)(index->flags & INDEX_UNIVERSE), "bytes", (json_int_t)file->size, "table_bytes",
        (json_int_t)index->table_size, "memory", (json_int_t)info->memory, "layers", layers));
}

static void describe_as_text(const struct stored *file, const xorpack_info *info,
                             const char *base_id) {
    const struct index *index = &file->index;
    printf("form            %s, format %u\n", form_of(index), info->format_version);
    printf("content id      %s\n", info->content_id);
    if (base_id) printf("base id         %s\n", base_id);
    printf("keys            %s\n", figure_count(info->keys).text);
    printf("key rule        %s", info->key_type_name);
    if (info->key_type == XORPACK_KEYS_HEX) printf(" of %u digits", 2 * info->digest_length);
    printf(", seed %" PRIu64 "\n", info->seed);
    printf("false positives %s%s\n", figure_rate(info->false_positive_rate).text,
           index->flags & INDEX_PATCH ? " besides the base's" : "");
    if (index->flags & INDEX_EXCLUDE) puts("built with      --exclude");
    if (index->flags & INDEX_UNIVERSE) puts("built with      --universe");
    print_size("file", file->size, info->keys);
    print_size("in memory", info->memory, info->keys);
    for (unsigned i = 0; i < index->layer_count; i++) {
        const struct layer *layer = &index->layers[i];
        printf("layer %-10u%s: %s keys, %s shards, %s, %u bits, %s\n", i, role_names[layer->role],
               figure_count(layer->keys.count).text, figure_count(layer_shards(layer)).text,
               layout_names[layer->layout], layer->bits, figure_bytes(table_bytes(layer)).text);
    }
}

static int run(const struct command *command, int argc, char **argv) {
    bool json = false;
    const struct flag_group groups[] = {{"Options", json_flags, &json}, {0}};
    struct words words = flags_parse(command, groups, argc, argv);
    if (words.count != 1) usage_error(command, "inspect needs one FILE");

    struct stored file;
    xorpack_info info;
    char base_id[33];
    xorpack_error error;
    must(stored_open(&file, words.items[0], &error), &error);
    index_describe(&file.index, &info);
    hex_encode(base_id, &file.index.base_id, sizeof file.index.base_id);
    (json ? describe_as_json : describe_as_text)(
        &file, &info, file.index.flags & (INDEX_PATCH | INDEX_PATCHED) ? base_id : NULL);
    stored_close(&file);
    return EXIT_DONE;
}

const struct command inspect_command = {
    "inspect",
    "Describe a bundle, an image or a patch.",
    "inspect FILE [--json]",
    "Reads only the index; 'xorpack verify' checks the rest.\n\n"
    "Example:\n"
    "  xorpack inspect keys.xpkz --json | jq .false_positive_rate\n",
    run,
};
