#include "pipeline/release/status.h"
#include "formats/io/figures.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/print.h"
#include "pipeline/release/manifest_json.h"

#include <inttypes.h>
#include <time.h>

static const struct flag key_flags[] = {
    {"public-key", 0, "FILE", "refuse a release that none of these keys signed", add_word, 0},
    {0},
};

static void add_fields(json_t *object, json_t *fields) {
    if (json_object_update_new(object, fields)) must_have(NULL);
}

static json_t *describe_earlier(const struct manifest *manifest) {
    json_t *earlier = must_have(json_array());
    for (size_t i = 1; i < manifest->count; i++) {
        const struct generation *generation = &manifest->generations[i];
        json_t *entry = generation_to_json(generation);
        add_fields(entry,
                   json_pack("{sb}", "withdrawn", manifest_has_withdrawn(manifest, generation)));
        if (json_array_append_new(earlier, entry)) must_have(NULL);
    }
    return earlier;
}

static void describe_as_json(const struct status *status, bool verified) {
    const struct manifest *manifest = &status->manifest;
    json_t *root = json_pack("{ss ss sI}", "kind", status->is_node ? "node" : "release", "name",
                             manifest->name, "since", (json_int_t)status->since);
    add_fields(root, generation_to_json(manifest->generations));
    if (!status->is_node)
        add_fields(root, json_pack("{ss sb}", "signer", status->signer.text, "verified", verified));
    if (status->pending)
        add_fields(root, json_pack("{sI}", "pending", (json_int_t)status->pending));
    add_fields(root, json_pack("{so}", "earlier", describe_earlier(manifest)));
    print_json(root);
}

static struct figure figure_time(uint64_t seconds) {
    struct figure figure = {"?"};
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)seconds}, &parts))
        strftime(figure.text, sizeof figure.text, "%F %T UTC", &parts);
    return figure;
}

static void print_files(const struct generation *generation) {
    printf("a bundle of %s", figure_bytes(generation->bundle.size).text);
    if (*generation->patch.name)
        printf(" and a patch of %s", figure_bytes(generation->patch.size).text);
    printf(", format %" PRIu64 "%s\n", generation->format,
           *generation->overrides.text ? ", with overrides" : "");
}

static void describe_as_text(const struct status *status, bool verified) {
    const struct manifest *manifest = &status->manifest;
    const struct generation *live = manifest->generations;
    printf("%-16s%s\n", status->is_node ? "node of" : "release of", manifest->name);
    printf("live            generation %" PRIu64 ", since %s\n", live->number,
           figure_time(status->since).text);
    printf("keys            %s, as %s\n", figure_count(live->keys).text, show(live->key_rule).text);
    printf("content id      %s\n", live->content.text);
    printf("files           ");
    print_files(live);
    printf("signed          %s", figure_time(live->time).text);
    if (!status->is_node)
        printf(", by key %s (%s)", status->signer.text, verified ? "verified" : "not verified");
    putchar('\n');
    if (status->pending)
        printf("pending         generation %" PRIu64 ", which the next sync unpacks\n",
               status->pending);
    for (const struct generation *kept = live + 1; kept < live + manifest->count; kept++)
        printf("kept            generation %" PRIu64 " of %s, %s keys%s\n", kept->number,
               figure_time(generation_first_signed(kept)).text, figure_count(kept->keys).text,
               manifest_has_withdrawn(manifest, kept) ? ", withdrawn" : "");
}

static int run(const struct command *command, int argc, char **argv) {
    struct words public_keys = {0};
    bool json = false;
    const struct flag_group groups[] = {
        {"Options", key_flags, &public_keys}, {NULL, json_flags, &json}, {0}};
    struct words words = flags_parse(command, groups, argc, argv);
    if (words.count != 1) usage_error(command, "status needs one DIR");
    if (strstr(words.items[0], "://")) usage_error(command, "status takes a directory, not a URL");

    struct keyring ring;
    struct status status;
    bool verified = public_keys.count > 0;
    xorpack_error error;
    must(crypto_start(&error), &error);
    must(keyring_read(&ring, public_keys.items, public_keys.count, &error), &error);
    must(status_read(&status, words.items[0], verified ? &ring : NULL, &error), &error);
    if (json) describe_as_json(&status, verified);
    else describe_as_text(&status, verified);
    return EXIT_DONE;
}

const struct command status_command = {
    "status",
    "Show what a release directory or a node has live, and what it keeps.",
    "status DIR [--public-key FILE]... [--json]",
    "It changes nothing, and does not wait for a run that is at work in DIR.\n\n"
    "Examples:\n"
    "  xorpack status /srv/keys --public-key release.pub\n"
    "  xorpack status node --json | jq .generation\n",
    run,
};
