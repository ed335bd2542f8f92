/* Reading a table of any layout. */
#pragma once

#include "shard/kind.h"

extern const char *const layout_names[LAYOUTS];

const struct table_format *table_format_of(enum layout layout);

static inline unsigned table_least_bits(enum layout layout) {
    return table_format_of(layout)->least_bits;
}

static inline uint64_t shard_table_size(enum layout layout, unsigned bits,
                                        const struct shard *shard) {
    return table_format_of(layout)->size(shard, bits);
}

/* Says that the shard's table starts this many bytes into its filter's. */
static inline void shard_place(enum layout layout, unsigned bits, struct shard *shard,
                               uint64_t byte) {
    shard->offset = table_format_of(layout)->offset(byte, bits);
}

/* A filter of 2^held_bits neighbouring shards, already placed, out of a layer's 2^shard_bits. */
struct filter filter_over(enum layout layout, const struct shard *shards, unsigned held_bits,
                          unsigned shard_bits, const uint8_t *table,
                          struct fingerprinter fingerprinter);

/* Returns how many of the hashes match. Several times faster than asking one at a time. */
static inline size_t filter_probe_many(const struct filter *filter, const uint64_t *hashes,
                                       size_t count, bool *matches) {
    return filter->format->probe_many(filter, hashes, count, matches);
}

/* How many of the hashes match, and faster still if they are all of one shard. */
size_t shard_count_matches(const struct filter *filter, const uint64_t *hashes, size_t count);
