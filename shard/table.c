#include "shard/table.h"

#include "shard/ribbon/ribbon.h"
#include "shard/xor/xor.h"

enum { CACHED_TABLE_BYTES = 2 << 20 };

const char *const layout_names[LAYOUTS] = {"xor", "fuse", "ribbon"};

const struct table_format *table_format_of(enum layout layout) {
    static const struct table_format *const formats[LAYOUTS] = {
        [LAYOUT_XOR] = &xor_format, [LAYOUT_FUSE] = &xor_format, [LAYOUT_RIBBON] = &ribbon_format};
    return formats[layout];
}

/* Shards are of about one size, so the first stands for all. */
static bool is_cached(const struct filter *filter, uint64_t shard_count) {
    return filter->format->size(filter->shards, filter->fingerprinter.bits) <=
           CACHED_TABLE_BYTES / shard_count;
}

struct filter filter_over(enum layout layout, const struct shard *shards, unsigned held_bits,
                          unsigned shard_bits, const uint8_t *table,
                          struct fingerprinter fingerprinter) {
    const struct table_format *format = table_format_of(layout);
    uint64_t count = power_of_two(held_bits);
    struct filter filter = {.shards = shards,
                            .table = table,
                            .shard_mask = (count - 1) * sizeof *shards,
                            .shard_shift = 64 - shard_bits - log2_up(sizeof *shards),
                            .shape = format->shape(shards, count, fingerprinter.bits),
                            .fingerprinter = fingerprinter,
                            .format = format};
    filter.cached = is_cached(&filter, count);
    return filter;
}

/* The filter of that one shard if all the hashes lead to it. This is tested and not assumed, so
 * that a key that was built into the wrong shard fails its check as it would fail a query. */
static struct filter narrowed(const struct filter *filter, const uint64_t *hashes, size_t count) {
    uint64_t differing = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) differing |= hashes[i] ^ hashes[0];
    struct filter narrow = *filter;
    if (filter_shard(filter, differing) != filter->shards) return narrow;
    narrow.shards = filter_shard(filter, hashes[0]);
    narrow.shard_mask = 0;
    narrow.cached = is_cached(&narrow, 1);
    return narrow;
}

size_t shard_count_matches(const struct filter *filter, const uint64_t *hashes, size_t count) {
    enum { STEP = 2048 };
    size_t found = 0;
    for (size_t first = 0; first < count; first += STEP) {
        bool matches[STEP];
        size_t some = min_u64(STEP, count - first);
        struct filter narrow = narrowed(filter, hashes + first, some);
        found += filter_probe_many(&narrow, hashes + first, some, matches);
    }
    return found;
}
