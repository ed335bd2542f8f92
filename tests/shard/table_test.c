/* What every layout owes the driver. */
#include "tests/support/built.h"
#include "tests/support/support.h"

#include <stdlib.h>

struct allowance {
    unsigned grants;
    void *rooms[2];
};

static void *grant(struct allowance *allowance, int room, size_t size) {
    if (!allowance->grants) return NULL;
    allowance->grants--;
    free(allowance->rooms[room]);
    allowance->rooms[room] = malloc(size);
    return allowance->rooms[room];
}

static void *grant_scratch(void *owner, size_t size) { return grant(owner, 0, size); }
static uint8_t *grant_table(void *owner, size_t size) { return grant(owner, 1, size); }

/* A duplicate makes it ask five times: an attempt, the search, and another attempt. */
START_TEST(each_refusal_of_memory_ends_the_build) {
    for (unsigned grants = 0; grants <= 5; grants++) {
        uint64_t hashes[] = {scramble(1), scramble(2), scramble(1)};
        struct allowance allowance = {.grants = grants};
        struct shard_builder builder = {grant_scratch, grant_table, &allowance, 0};
        struct recipe recipe = recipe_of(_i, 8);
        struct shard_outcome outcome;
        shard_build(&builder, &recipe, (struct shard_keys){.hashes = hashes, .count = 3}, &outcome);
        ck_assert(outcome.starved == (grants < 5) && outcome.built == (grants == 5));
        free(allowance.rooms[0]);
        free(allowance.rooms[1]);
    }
}

/* Of two shards, the first is built from the keys with `first_prefix`, and the second from the
 * rest. */
static size_t matches_of_two_shards(enum layout layout, uint64_t first_prefix) {
    enum { COUNT = 3000 };
    struct shard shards[2];
    uint8_t table[2 * 4 * COUNT] = {0};
    uint64_t *hashes = random_hashes(2 * COUNT, 1, 1), used = 0;
    for (size_t i = 0; i < 2 * COUNT; i++)
        hashes[i] = hashes[i] << 1 >> 1 | (i / COUNT ^ first_prefix) << 63;
    for (size_t i = 0; i < 2; i++) {
        struct built built = {0};
        build(&built, recipe_of(layout, 21), hashes + i * COUNT, COUNT);
        shards[i] = built.outcome.shard;
        shard_place(layout, 21, &shards[i], used);
        memcpy(table + used, built.table, shard_table_size(layout, 21, &shards[i]));
        used += shard_table_size(layout, 21, &shards[i]);
        built_free(&built);
    }
    struct filter filter = filter_over(layout, shards, 1, 1, table, fingerprinter_for(0, 21));
    size_t found = count_matches(&filter, hashes, 2 * COUNT);
    free(hashes);
    return found;
}

START_TEST(a_key_built_into_the_wrong_shard_fails_its_check) {
    ck_assert_uint_eq(matches_of_two_shards(_i, 0), 6000);
    ck_assert_uint_eq(matches_of_two_shards(_i, 1), 0);
}

START_TEST(batches_of_every_length_agree_with_single_probes) {
    enum { MEMBERS = 75, COUNT = 150 };
    uint64_t *hashes = random_hashes(COUNT, 2, 0);
    for (unsigned bits = table_least_bits(_i); bits <= MAX_BITS; bits++) {
        struct built built = {0};
        build(&built, recipe_of(_i, bits), hashes, MEMBERS);
        for (int path = 0; path < cpu_paths(); path++) {
            cpu_path = path;
            for (size_t count = bits % 4; count <= COUNT; count += bits == 8 ? 1 : 7)
                ck_assert_uint_ge(
                    count_matches(&built.filter, hashes + COUNT - count, count) + MEMBERS, count);
        }
        built_free(&built);
    }
    free(hashes);
}

START_TEST(the_expected_size_is_within_a_hundredth) {
    enum { COUNT = 30000 };
    struct recipe recipe = recipe_of(_i, 12);
    struct built built = {0};
    uint64_t *hashes = random_hashes(COUNT, 3, 0), expected = table_expected_size(&recipe, COUNT);
    build(&built, recipe, hashes, COUNT);
    ck_assert_double_eq_tol(shard_table_size(_i, 12, &built.outcome.shard), expected,
                            expected / 100.0);
    built_free(&built);
    free(hashes);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_refusal_of_memory_ends_the_build, 0, LAYOUTS);
    tcase_add_loop_test(tests, a_key_built_into_the_wrong_shard_fails_its_check, 0, LAYOUTS);
    tcase_add_loop_test(tests, batches_of_every_length_agree_with_single_probes, 0, LAYOUTS);
    tcase_add_loop_test(tests, the_expected_size_is_within_a_hundredth, 0, LAYOUTS);
}
