#include "pipeline/build/exclusions.h"

#include "pipeline/spill/key_table.h"
#include "pipeline/spill/read.h"

enum { BLOOM_KEYS_A_WORD = 3, BLOOM_SHARE_OF_WORKING_MEMORY = 8 };

/* The int rule's hash is a bijection, and a covering rule never drops a member. */
static bool needs_comparing(const struct key_rule *rule) {
    return rule->type != XORPACK_KEYS_INT && !key_type_covers(rule->type);
}

xorpack_status exclusions_take_excluded(struct exclusions *exclusions, const struct key_rule *rule,
                                        const struct workspace *workspace,
                                        const struct batch *batch, xorpack_error *error) {
    bool covers = key_type_covers(rule->type), as_hashes = !batch->keys && !batch->numbers;
    if (as_hashes && batch->hash_count && (covers || exclusions->wanted_in_full))
        return error_set(error, XORPACK_ERROR_ARGUMENT,
                         "the excluded keys are needed in full here, so saved hashes will not do; "
                         "give the list itself");
    if (as_hashes || (rule->type == XORPACK_KEYS_INT && !exclusions->wanted_in_full))
        return XORPACK_OK;
    for (size_t i = 0; i < batch->count; i++) {
        char digits[NUMBER_TEXT_SIZE];
        TRY(key_log_add(&exclusions->keys, workspace->directory, covers ? 0 : batch->hashes[i],
                        batch_key(batch, i, digits), error));
    }
    return XORPACK_OK;
}

/* A blocked Bloom filter: a hash's first bits choose a word, and its last bits four bits of that.
 */
static uint64_t *bloom_word(const struct buffer *bloom, uint64_t hash) {
    return (uint64_t *)bloom->bytes + ((hash >> 32) * (bloom->size / 8) >> 32);
}

static uint64_t bloom_bits(uint64_t hash) {
    return power_of_two(hash & 63) | power_of_two(hash >> 6 & 63) | power_of_two(hash >> 12 & 63) |
           power_of_two(hash >> 18 & 63);
}

static xorpack_status bloom_add(void *bloom, const uint64_t *hashes, size_t count,
                                xorpack_error *error) {
    (void)error;
    for (size_t i = 0; i < count; i++) *bloom_word(bloom, hashes[i]) |= bloom_bits(hashes[i]);
    return XORPACK_OK;
}

xorpack_status exclusions_expect_members(struct exclusions *exclusions, const struct key_rule *rule,
                                         const struct store *hashes, xorpack_error *error) {
    struct buffer *bloom = &exclusions->bloom;
    if (exclusions->keys.count == exclusions->keys_in_bloom || !needs_comparing(rule))
        return XORPACK_OK;
    buffer_free(bloom);
    exclusions->keys_in_bloom = exclusions->keys.count;
    struct workspace *workspace = hashes->workspace;
    uint64_t most_words = workspace_working_share(workspace) / BLOOM_SHARE_OF_WORKING_MEMORY / 8;
    uint64_t words =
        min_u64(hashes->tally.count / BLOOM_KEYS_A_WORD + 4096, min_u64(most_words, UINT32_MAX));
    TRY(stores_make_room(workspace, buffer_cost(8 * words), error));
    bloom->budget = &workspace->budget;
    TRY(buffer_reserve(bloom, 8 * words, error));
    bloom->size = 8 * words;
    struct scan scan = {.take = bloom_add, .context = bloom};
    xorpack_status status = store_scan(hashes, EVERY_HASH, &scan, error);
    buffer_free(&scan.buffer);
    return status;
}

xorpack_status exclusions_take_members(struct exclusions *exclusions,
                                       const struct workspace *workspace, const struct batch *batch,
                                       xorpack_error *error) {
    const struct buffer bloom = exclusions->bloom;
    if (!bloom.size || (!batch->keys && !batch->numbers)) return XORPACK_OK;
    for (size_t i = 0; i < batch->count; i++) {
        uint64_t hash = batch->hashes[i];
        char digits[NUMBER_TEXT_SIZE];
        if (UNLIKELY(!(bloom_bits(hash) & ~*bloom_word(&bloom, hash))))
            TRY(key_log_add(&exclusions->suspects, workspace->directory, hash,
                            batch_key(batch, i, digits), error));
    }
    return XORPACK_OK;
}

xorpack_status error_shared_hash(struct text member, struct text excluded, xorpack_error *error) {
    return error_set(
        error, XORPACK_ERROR_ARGUMENT,
        "the member '%s' and the excluded key '%s' differ but have the same hash, so no "
        "filter can be right on both; build with another " SETTING("seed") ", and keep it secret",
        show_bytes(member.bytes, member.length).text,
        show_bytes(excluded.bytes, excluded.length).text);
}

/* A block nested-loop join: the smaller log is held in a table, as much at a time as fits, and the
 * larger is scanned past it. */
struct join {
    struct key_table held;
    bool holds_members;
    uint64_t memory;
    const struct key_log *scanned;
    struct monitor *monitor;
};

static xorpack_status compare(void *context, uint64_t hash, struct text key, xorpack_error *error) {
    const struct join *join = context;
    struct text rival;
    if (key_table_find(&join->held, hash, key, &rival) != KEY_RIVALLED) return XORPACK_OK;
    return join->holds_members ? error_shared_hash(rival, key, error)
                               : error_shared_hash(key, rival, error);
}

static xorpack_status join_block(struct join *join, xorpack_error *error) {
    key_table_sort(&join->held);
    TRY(key_log_scan(join->scanned, join->monitor, compare, join, error));
    key_table_free(&join->held);
    return XORPACK_OK;
}

static xorpack_status hold(void *context, uint64_t hash, struct text key, xorpack_error *error) {
    struct join *join = context;
    if (key_table_memory(&join->held) > join->memory) TRY(join_block(join, error));
    return key_table_add(&join->held, hash, key, error);
}

xorpack_status exclusions_check(struct exclusions *exclusions, const struct key_rule *rule,
                                struct workspace *workspace, xorpack_error *error) {
    buffer_free(&exclusions->bloom);
    if (!exclusions->suspects.count) return XORPACK_OK;
    bool fewer_members = key_log_size(&exclusions->suspects) < key_log_size(&exclusions->keys);
    uint64_t memory = workspace_working_share(workspace);
    struct join join = {.held.rule = rule,
                        .holds_members = fewer_members,
                        .memory = memory / 2,
                        .scanned = fewer_members ? &exclusions->keys : &exclusions->suspects,
                        .monitor = &workspace->monitor};
    TRY(monitor_begin(&workspace->monitor, "comparing", "keys", 0, error));
    TRY(stores_reserve_beside(workspace, memory, error));
    xorpack_status status = key_log_scan(fewer_members ? &exclusions->suspects : &exclusions->keys,
                                         join.monitor, hold, &join, error);
    if (!status) status = join_block(&join, error);
    key_table_free(&join.held);
    key_log_free(&exclusions->suspects);
    budget_release(&workspace->budget, memory);
    return status;
}

void exclusions_free(struct exclusions *exclusions) {
    key_log_free(&exclusions->keys);
    key_log_free(&exclusions->suspects);
    buffer_free(&exclusions->bloom);
}
