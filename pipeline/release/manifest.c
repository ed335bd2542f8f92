#include "pipeline/release/manifest.h"

#include <inttypes.h>
#include <stdio.h>

bool name_is_valid(const char *name) {
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
    return length && length <= MAX_NAME && !name[length];
}

static struct id id_of(struct content_id content) {
    struct id id;
    hex_encode(id.text, &content, sizeof content);
    return id;
}

struct id id_of_text(const char *text) {
    return id_of(content_id_of(text, strlen(text)));
}

void generation_describe(struct generation *generation, const struct index *index) {
    xorpack_info info;
    index_describe(index, &info);
    generation->keys = index->members.count;
    generation->format = info.format_version;
    generation->content = id_of(index->id);
    if (info.digest_length)
        snprintf(generation->key_rule, sizeof generation->key_rule, "%s/%u", info.key_type_name,
                 2 * info.digest_length);
    else snprintf(generation->key_rule, sizeof generation->key_rule, "%s", info.key_type_name);

    char set[160];
    snprintf(set, sizeof set, "%s %" PRIu64 " %u %" PRIu64 " %" PRIu64, generation->key_rule,
             index->rule.seed, index->layers[0].bits, index->members.count, index->members.sum);
    /* Under a covering rule the allow-list takes no members away, and is stored beside them. */
    if (index->allowed.length)
        snprintf(set + strlen(set), sizeof set - strlen(set), " %" PRIu64,
                 checksum(index->allowed.bytes, index->allowed.length));
    generation->set = id_of_text(set);
}

uint64_t generation_first_signed(const struct generation *generation) {
    return min_u64(generation->number / 1000, generation->time);
}

bool generation_has_file(const struct generation *generation, const char *name) {
    return !strncmp(name, generation->bundle.name, DIGEST_DIGITS) ||
           !strncmp(name, generation->patch.name, DIGEST_DIGITS);
}

void manifest_advance(struct manifest *manifest, struct generation live, size_t keep) {
    struct generation *all = manifest->generations;
    size_t earlier = 0;
    for (size_t i = 0; i < manifest->count && earlier + 1 < keep; i++)
        if (!id_equal(all[i].content, live.content)) all[earlier++] = all[i];
    memmove(all + 1, all, earlier * sizeof *all);
    all[0] = live;
    manifest->count = earlier + 1;
}

bool manifest_has_file(const struct manifest *manifest, const char *name) {
    for (size_t i = 0; i < manifest->count; i++)
        if (generation_has_file(&manifest->generations[i], name)) return true;
    return false;
}

static void forget_withdrawn(struct manifest *manifest, struct id id) {
    size_t left = 0;
    for (size_t i = 0; i < manifest->withdrawn_count; i++)
        if (!id_equal(manifest->withdrawn[i], id))
            manifest->withdrawn[left++] = manifest->withdrawn[i];
    manifest->withdrawn_count = left;
}

void manifest_withdraw(struct manifest *manifest, struct id id) {
    forget_withdrawn(manifest, id);
    if (manifest->withdrawn_count == MAX_WITHDRAWN)
        forget_withdrawn(manifest, manifest->withdrawn[0]);
    manifest->withdrawn[manifest->withdrawn_count++] = id;
}

bool manifest_has_withdrawn(const struct manifest *manifest, const struct generation *generation) {
    for (size_t i = 0; i < manifest->withdrawn_count; i++)
        if (id_equal(manifest->withdrawn[i], generation->content) ||
            id_equal(manifest->withdrawn[i], generation->set))
            return true;
    return false;
}

void manifest_reinstate(struct manifest *manifest, const struct generation *generation) {
    forget_withdrawn(manifest, generation->content);
    forget_withdrawn(manifest, generation->set);
}
