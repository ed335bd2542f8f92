/* Building and probing xor and fuse shards. */
#include "shard/xor/xor.h"
#include "tests/support/built.h"
#include "tests/support/support.h"

#include <stdlib.h>

START_TEST(every_size_to_2000_builds) {
    unsigned attempts = 0;
    cpu_path = _i;
    for (size_t count = 0; count <= 2000; count++)
        attempts += build_random(recipe_of(count % 2, MIN_BITS + count % 29), count, 12);
    ck_assert_uint_lt(attempts, 2001 * 11 / 10);
}

START_TEST(the_first_seed_nearly_always_does_under_any_prefix) {
    for (unsigned prefix_bits = 0; prefix_bits <= MAX_SHARD_BITS; prefix_bits += 4) {
        unsigned attempts = 0;
        for (size_t count = 17000; count < 17030; count++)
            attempts += build_random(recipe_of(LAYOUT_XOR, 8), count, prefix_bits);
        ck_assert_uint_le(attempts, 33);
    }
}

START_TEST(zero_is_an_ordinary_hash) {
    uint64_t hashes[] = {0, 1, UINT64_MAX, 0, 0};
    build_and_find(recipe_of(LAYOUT_XOR, 8), hashes, 1, 1);
    build_and_find(recipe_of(LAYOUT_XOR, 32), hashes, 5, 3);
}

START_TEST(equal_hashes_count_once_and_cost_no_attempt) {
    uint64_t *hashes = random_hashes(9000, 1, 8);
    unsigned alone = build_and_find(recipe_of(LAYOUT_XOR, 8), hashes, 5000, 5000);
    for (size_t i = 5000; i < 9000; i++) hashes[i] = hashes[i % 2 ? 7 : i - 5000];
    ck_assert_uint_eq(build_and_find(recipe_of(LAYOUT_XOR, 8), hashes, 9000, 5000), alone);
    free(hashes);
}

START_TEST(a_shard_of_200000_keys_builds) {
    ck_assert_uint_le(build_random(recipe_of(LAYOUT_XOR, _i ? 32 : 8), 200000, 16), 3);
}

/* Both read as 1 in a counter of 4 or 8 bits. */
START_TEST(a_slot_of_degree_17_or_257_ends_in_a_right_filter) {
    enum { COUNT = 3000 };
    size_t degree = _i ? 257 : 17;
    struct recipe recipe = recipe_of(LAYOUT_XOR, 8);
    struct built built = {0};
    uint64_t hashes[COUNT], state = 5;
    for (size_t i = 0; i < COUNT; i++) hashes[i] = random_next(&state);
    build(&built, recipe, hashes, COUNT);
    ck_assert_uint_eq(built.outcome.attempt_count, 1);
    struct shard first = built.outcome.shard;
    built_free(&built);
    for (size_t i = 0; i < COUNT;) {
        hashes[i] = random_next(&state);
        i += (shard_edge(&first, hashes[i]).slot[0] == 3) == (i < degree);
    }
    unsigned attempts = build_and_find(recipe, hashes, COUNT, COUNT);
    ck_assert(degree == 17 || attempts > 1);
}

START_TEST(retries_change_the_seed_and_then_grow_the_table) {
    struct recipe recipe = recipe_of(LAYOUT_XOR, 8);
    struct built built = {0};
    uint64_t *hashes = random_hashes(20000, 2, 4);
    recipe.slots_per_1000_keys = 1190;
    ck_assert_uint_gt(build_and_find(recipe, hashes, 20000, 20000), 3);

    recipe.max_attempts = 3;
    build(&built, recipe, hashes, 20000);
    const struct attempt *attempts = built.outcome.attempts;
    ck_assert(!built.outcome.built && built.outcome.attempt_count == 3 && attempts[2].unsolved > 0);
    ck_assert(attempts[0].seed != attempts[1].seed && attempts[1].seed != attempts[2].seed);
    ck_assert(attempts[0].slots == attempts[1].slots && attempts[1].slots < attempts[2].slots);
    built_free(&built);
    free(hashes);
}

START_TEST(order_and_cpu_path_change_no_byte) {
    enum { COUNT = 50000 };
    struct recipe recipe = recipe_of(LAYOUT_FUSE, (unsigned[]){5, 8, 16, 27, 32}[_i]);
    struct built first = {0}, again = {0};
    uint64_t *hashes = random_hashes(COUNT, 3, 2);
    build(&first, recipe, hashes, COUNT);
    for (int path = 0; path < cpu_paths(); path++) {
        shuffle(hashes, COUNT, 9 + path);
        cpu_path = path;
        build(&again, recipe, hashes, COUNT);
        ck_assert(!memcmp(first.table, again.table,
                          packed_size(xor_slots(&first.outcome.shard), recipe.bits)));
    }
    built_free(&first);
    built_free(&again);
    free(hashes);
}

/* The rate of a wide filter is too low to measure. A key must miss if any bit of its slot is
 * flipped, and each fingerprint bit of a stranger must agree with the table by chance alone. */
START_TEST(every_fingerprint_bit_counts) {
    enum { COUNT = 5000, STRANGERS = 20000 };
    unsigned bits = _i;
    struct built built = {0};
    uint64_t *hashes = random_hashes(COUNT + STRANGERS, 4, 12), agreed[MAX_BITS] = {0};
    build(&built, recipe_of(LAYOUT_XOR, bits), hashes, COUNT);
    for (unsigned bit = 0; bit < bits; bit++) {
        uint64_t at = shard_edge(&built.outcome.shard, hashes[bit]).slot[bit % 3] * bits + bit;
        built.table[at / 8] ^= 1 << at % 8;
        ck_assert(!count_matches(&built.filter, hashes + bit, 1));
        built.table[at / 8] ^= 1 << at % 8;
    }
    for (const uint64_t *hash = hashes + COUNT; hash < hashes + COUNT + STRANGERS; hash++) {
        uint64_t sum = fingerprint_of(built.filter.fingerprinter, *hash);
        for (int i = 0; i < 3; i++)
            sum ^= packed_from(built.table, shard_edge(&built.outcome.shard, *hash).slot[i] * bits);
        for (unsigned bit = 0; bit < bits; bit++) agreed[bit] += !(sum >> bit & 1);
    }
    for (unsigned bit = 0; bit < bits; bit++) assert_binomial(agreed[bit], STRANGERS, 0.5);
    built_free(&built);
    free(hashes);
}

static uint64_t slots_for(enum layout layout, uint64_t keys) {
    struct recipe recipe = recipe_of(layout, 8);
    return table_expected_size(&recipe, keys);
}

START_TEST(fuse_is_never_larger_than_xor) {
    uint64_t larger = 0;
    for (uint64_t keys = 0; keys < 1000000000000; keys += 1 + keys / 5000)
        larger += slots_for(LAYOUT_FUSE, keys) > slots_for(LAYOUT_XOR, keys);
    ck_assert_uint_eq(larger, 0);
    ck_assert_uint_le(slots_for(LAYOUT_FUSE, 100000000), 112490000);
}

/* Every change in the number of segments, from both sides, and the sizes where published sizing
 * fails. */
START_TEST(fuse_builds_on_both_sides_of_each_step) {
    struct recipe recipe = recipe_of(LAYOUT_FUSE, 8);
    uint64_t attempts = 0, builds = 0, most_starts = 1;
    for (size_t count = 11480; count <= 11521; count++)
        attempts += build_random(recipe, count, 0), builds++;
    for (uint64_t count = 20000, most = getenv("XORPACK_THOROUGH") ? 2200000 : 250000; count < most;
         count++) {
        uint64_t starts = xor_solver.plan(&recipe, count, 0).starts;
        if (starts <= most_starts) continue;
        most_starts = starts;
        attempts += build_random(recipe, count - 1, 6) + build_random(recipe, count, 6),
            builds += 2;
    }
    attempts += build_random(recipe, 1 << 20, 6) + build_random(recipe, 2150000, 6), builds += 2;
    ck_assert_uint_gt(builds, 100);
    ck_assert_uint_le(attempts, builds * 13 / 10);
}

START_TEST(the_largest_fuse_shard_builds_in_100_megabytes) {
    enum { KEYS = 2100000 };
    struct recipe recipe = recipe_of(LAYOUT_FUSE, MAX_BITS);
    ck_assert_uint_le(sizeof(uint64_t) * KEYS + shard_scratch_size(&recipe, KEYS) +
                          shard_table_bound(&recipe, KEYS),
                      100000000);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_size_to_2000_builds, 0, cpu_paths());
    tcase_add_test(tests, the_first_seed_nearly_always_does_under_any_prefix);
    tcase_add_test(tests, zero_is_an_ordinary_hash);
    tcase_add_test(tests, equal_hashes_count_once_and_cost_no_attempt);
    tcase_add_loop_test(tests, a_shard_of_200000_keys_builds, 0, 2);
    tcase_add_loop_test(tests, a_slot_of_degree_17_or_257_ends_in_a_right_filter, 0, 2);
    tcase_add_test(tests, retries_change_the_seed_and_then_grow_the_table);
    tcase_add_loop_test(tests, order_and_cpu_path_change_no_byte, 0, 5);
    tcase_add_loop_test(tests, every_fingerprint_bit_counts, 21, MAX_BITS + 1);
    tcase_add_test(tests, the_largest_fuse_shard_builds_in_100_megabytes);
    tcase_add_test(tests, fuse_is_never_larger_than_xor);
    tcase_add_test(tests, fuse_builds_on_both_sides_of_each_step);
}
