#include "tests/support/built.h"

#include "shard/probe.h"
#include "tests/support/support.h"

#include <stdlib.h>

/* Exactly what was asked for, so that a sanitizer sees any overrun, and not zero. */
static void *exact_scratch(void *owner, size_t size) {
    struct built *built = owner;
    free(built->scratch);
    built->scratch = memset(malloc(size), 0xa5, size);
    built->most_scratch = max_u64(built->most_scratch, size);
    return built->scratch;
}

static uint8_t *exact_table(void *owner, size_t size) {
    struct built *built = owner;
    free(built->table);
    built->table = memset(malloc(size), 0xa5, size);
    built->most_table = max_u64(built->most_table, size);
    return built->table;
}

struct recipe recipe_of(enum layout layout, unsigned bits) {
    return (struct recipe){.layout = layout, .bits = bits, .max_attempts = DEFAULT_ATTEMPTS};
}

void build_keys(struct built *built, struct recipe recipe, struct shard_keys keys) {
    struct shard_builder builder = {exact_scratch, exact_table, built, 0};
    shard_build(&builder, &recipe, keys, &built->outcome);
    built->filter = filter_over(recipe.layout, &built->outcome.shard, 0, 0, built->table,
                                fingerprinter_for(recipe.layer_seed, recipe.bits));
}

void build(struct built *built, struct recipe recipe, uint64_t *hashes, size_t count) {
    build_keys(built, recipe, (struct shard_keys){.hashes = hashes, .count = count});
}

void built_free(struct built *built) {
    free(built->scratch);
    free(built->table);
}

size_t count_matches(const struct filter *filter, const uint64_t *hashes, size_t count) {
    bool *near = malloc(count + 1), *far = malloc(count + 1);
    struct filter other = *filter;
    other.cached = !filter->cached;
    size_t found = filter_probe_many(filter, hashes, count, near), differing = 0;
    ck_assert_uint_eq(filter_probe_many(&other, hashes, count, far), found);
    ck_assert_uint_eq(shard_count_matches(filter, hashes, count), found);
    for (size_t i = 0; i < count; i++)
        differing +=
            near[i] != far[i] || near[i] != filter_matches_as(filter->shape, filter, hashes[i]);
    ck_assert_uint_eq(differing, 0);
    free(near);
    free(far);
    return found;
}

unsigned build_and_find(struct recipe recipe, uint64_t *hashes, size_t count, size_t distinct) {
    struct built built = {0};
    build(&built, recipe, hashes, count);
    ck_assert_msg(built.outcome.built, "%zu keys did not build", count);
    ck_assert_uint_eq(built.outcome.keys, distinct);
    ck_assert_uint_eq(count_matches(&built.filter, hashes, count), count);
    if (built.outcome.attempt_count <= 4) {
        ck_assert_uint_le(built.most_scratch, shard_scratch_size(&recipe, count));
        ck_assert_uint_le(built.most_table, shard_table_bound(&recipe, count));
    }
    built_free(&built);
    return built.outcome.attempt_count;
}

uint64_t *random_hashes(size_t count, uint64_t seed, unsigned prefix_bits) {
    uint64_t *hashes = malloc(8 * count + 8), state = scramble(seed);
    for (size_t i = 0; i < count; i++) hashes[i] = ~(random_next(&state) >> prefix_bits);
    return hashes;
}

unsigned build_random(struct recipe recipe, size_t count, unsigned prefix_bits) {
    uint64_t *hashes = random_hashes(count, count, prefix_bits);
    unsigned attempts = build_and_find(recipe, hashes, count, count);
    free(hashes);
    return attempts;
}

void shuffle(uint64_t *hashes, size_t count, uint64_t seed) {
    for (; count > 1; count--) {
        uint64_t *other = &hashes[random_below(&seed, count)], hash = *other;
        *other = hashes[count - 1];
        hashes[count - 1] = hash;
    }
}
