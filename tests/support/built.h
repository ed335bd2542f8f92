/* One shard, built in memory and asked directly. */
#pragma once

#include "shard/build.h"

/* Start it zeroed. */
struct built {
    void *scratch;
    uint8_t *table;
    size_t most_scratch, most_table; /* that the builder asked for */
    struct shard_outcome outcome;
    struct filter filter;
};

struct recipe recipe_of(enum layout layout, unsigned bits);
void build_keys(struct built *built, struct recipe recipe, struct shard_keys keys);
void build(struct built *built, struct recipe recipe, uint64_t *hashes, size_t count);
void built_free(struct built *built);

/* How many match. Fails unless single probes, batches and the check of keys all agree, with
 * prefetching and without. */
size_t count_matches(const struct filter *filter, const uint64_t *hashes, size_t count);

/* These build, and ask for every key. They return the number of attempts. */
unsigned build_and_find(struct recipe recipe, uint64_t *hashes, size_t count, size_t distinct);
unsigned build_random(struct recipe recipe, size_t count, unsigned prefix_bits);

/* They share a prefix, as a shard's do. The caller frees them. */
uint64_t *random_hashes(size_t count, uint64_t seed, unsigned prefix_bits);
void shuffle(uint64_t *hashes, size_t count, uint64_t seed);
