/* Building and probing ribbon shards. */
#include "shard/ribbon/ribbon.h"
#include "tests/support/built.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>

static struct recipe ribbon(unsigned bits) { return recipe_of(LAYOUT_RIBBON, bits); }

static uint64_t table_size(const struct built *built) {
    return shard_table_size(LAYOUT_RIBBON, built->filter.fingerprinter.bits, &built->outcome.shard);
}

START_TEST(every_size_from_0_builds) {
    unsigned attempts = 0, builds = 0;
    cpu_path = _i;
    for (size_t count = 0; count <= 64000; count += count < 1200 ? 1 : count / 8) {
        attempts += build_random(ribbon(1 + count % MAX_BITS), count, count % 29);
        builds++;
    }
    ck_assert_uint_le(attempts, builds + 2);
}

START_TEST(zero_is_an_ordinary_member_or_stranger) {
    uint64_t hashes[] = {0, 1, UINT64_MAX, 0, 0}, members[] = {1, 2}, zero = 0;
    struct built built = {0};
    build_and_find(ribbon(8), hashes, 1, 1);
    build_and_find(ribbon(32), hashes, 5, 3);
    build_keys(&built, ribbon(1), (struct shard_keys){members, 2, &zero, 1});
    ck_assert(built.outcome.built && !count_matches(&built.filter, &zero, 1));
    built_free(&built);
}

START_TEST(equal_hashes_change_no_byte) {
    enum { DISTINCT = 20000 };
    size_t count = DISTINCT + (size_t[]){1, 40, 5000, 100000}[_i];
    uint64_t *hashes = random_hashes(count, 1, 8);
    struct built alone = {0}, repeated = {0};
    build(&alone, ribbon(8), hashes, DISTINCT);
    for (size_t i = DISTINCT; i < count; i++) hashes[i] = hashes[i % 2 ? 7 : i % DISTINCT];
    build(&repeated, ribbon(8), hashes, count);
    ck_assert(repeated.outcome.built && repeated.outcome.attempt_count == 1);
    ck_assert_uint_eq(repeated.outcome.keys, DISTINCT);
    ck_assert(!memcmp(alone.table, repeated.table, table_size(&alone)));
    built_free(&alone);
    built_free(&repeated);
    free(hashes);
}

START_TEST(order_and_cpu_path_change_no_byte) {
    enum { COUNT = 30000 };
    struct recipe recipe = ribbon((unsigned[]){1, 3, 8, 13, 32}[_i]);
    struct built first = {0}, again = {0};
    uint64_t *hashes = random_hashes(COUNT, 3 + _i, 9);
    build(&first, recipe, hashes, COUNT);
    for (int path = 0; path < cpu_paths(); path++) {
        shuffle(hashes, COUNT, path);
        cpu_path = path;
        build(&again, recipe, hashes, COUNT);
        ck_assert_uint_eq(table_size(&again), table_size(&first));
        ck_assert(!memcmp(first.table, again.table, table_size(&first)));
    }
    built_free(&first);
    built_free(&again);
    free(hashes);
}

START_TEST(strangers_do_not_match_even_if_they_repeat) {
    enum { COUNT = 25000, REPEATS = 100 };
    size_t members = (size_t[]){0, 1, 12000, COUNT - 1}[_i % 4], others = COUNT - members;
    uint64_t *hashes = random_hashes(COUNT + REPEATS, 5, 6), *strangers = hashes + members;
    for (size_t i = 0; i < REPEATS; i++) hashes[COUNT + i] = strangers[i % others];
    struct built built = {0};
    build_keys(&built, ribbon(_i < 4 ? 1 : 11),
               (struct shard_keys){hashes, members, strangers, others + REPEATS});
    ck_assert(built.outcome.built && built.outcome.keys == members &&
              built.outcome.strangers == others);
    ck_assert_uint_eq(count_matches(&built.filter, hashes, members), members);
    ck_assert_uint_eq(count_matches(&built.filter, strangers, others + REPEATS), 0);
    built_free(&built);
    free(hashes);
}

/* The rate of a wide filter is too low to measure. But flipping one bit of every slot must lose
 * the keys that pick an odd number of slots. */
START_TEST(every_fingerprint_bit_counts) {
    enum { COUNT = 2000 };
    unsigned bits = _i;
    struct built built = {0};
    uint64_t *hashes = random_hashes(COUNT, 4, 12);
    build(&built, ribbon(bits), hashes, COUNT);
    uint64_t groups = (built.outcome.shard.last_start + 64) / 8;
    for (unsigned bit = 0; bit < bits; bit++) {
        uint8_t *band = built.table + (bits < 4 ? 32 : 64) + bit / 8 * 8 * groups;
        size_t stride = min_u64(8, bits - bit / 8 * 8);
        for (size_t group = 0; group < groups; group++) band[group * stride + bit % 8] ^= 0xff;
        assert_binomial(count_matches(&built.filter, hashes, COUNT), COUNT, 0.5);
        for (size_t group = 0; group < groups; group++) band[group * stride + bit % 8] ^= 0xff;
    }
    built_free(&built);
    free(hashes);
}

/* The table is a block of exactly its size and slack, so that a sanitizer sees any read past it. */
START_TEST(any_bounds_keep_a_probe_inside_its_table) {
    enum { COUNT = 3000 };
    uint64_t *hashes = random_hashes(COUNT, 6, 0), state = 1;
    cpu_path = _i;
    for (unsigned bits = 1; bits <= MAX_BITS; bits++) {
        struct shard shard = {.seed = 0x9e3779b9, .last_start = bits % 3 * 80};
        size_t size = shard_table_size(LAYOUT_RIBBON, bits, &shard) + PACKING_SLACK;
        uint8_t *table = malloc(size);
        for (size_t i = 0; i < size; i++) table[i] = random_next(&state);
        struct filter filter =
            filter_over(LAYOUT_RIBBON, &shard, 0, 0, table, fingerprinter_for(0, bits));
        ck_assert_uint_le(count_matches(&filter, hashes, COUNT),
                          (2 * COUNT >> min_u64(bits, 16)) + 12);
        free(table);
    }
    free(hashes);
}

START_TEST(a_bucket_with_all_the_keys_builds) {
    size_t count = (size_t[]){100, 5000, 45000}[_i];
    uint64_t *hashes = random_hashes(count, 7, 4);
    for (size_t i = 0; i < count; i++) hashes[i] &= ~UINT64_C(0xfc000000);
    ck_assert_uint_le(build_and_find(ribbon(8), hashes, count, count), 2);
    free(hashes);
}

/* Hashes that share their low half have one start under every seed. */
START_TEST(too_many_keys_for_a_start_or_a_shard_are_reported) {
    size_t count = _i ? 200000 : 3000;
    uint64_t *hashes = random_hashes(count, 8, 0);
    for (size_t i = 0; !_i && i < 200; i++) hashes[i] = hashes[i] << 32 | 0x80001234;
    struct recipe recipe = ribbon(8);
    struct built built = {0};
    build(&built, recipe, hashes, count);
    ck_assert(!built.outcome.built && !built.outcome.starved);
    ck_assert_uint_eq(built.outcome.attempt_count, DEFAULT_ATTEMPTS);
    ck_assert_uint_ge(built.outcome.attempts[DEFAULT_ATTEMPTS - 1].unsolved, 200);
    ck_assert_uint_le(built.most_scratch, shard_scratch_size(&recipe, count));
    built_free(&built);
    free(hashes);
}

/* Bits of a bundle for each equation, with a shard's share of its index and frame. Shards of this
 * many keys are the smallest or the largest that a big set gets. */
static double stored_bits(unsigned bits, bool smallest) {
    enum { SHARDS = 8, INDEX_AND_FRAME = SHARDS * 8 + 8 + 16 + 40 };
    uint64_t keys = 1000000, size = INDEX_AND_FRAME;
    while (sizing_shard_bits(LAYOUT_RIBBON, keys + 1000) == sizing_shard_bits(LAYOUT_RIBBON, keys))
        keys += 1000;
    keys += smallest ? 1000 : 0;
    size_t count = keys >> sizing_shard_bits(LAYOUT_RIBBON, keys);
    for (int i = 0; i < SHARDS; i++) {
        struct built built = {0};
        uint64_t *hashes = random_hashes(count, i, 6);
        build(&built, ribbon(bits), hashes, count);
        ck_assert(built.outcome.built);
        size += table_size(&built);
        built_free(&built);
        free(hashes);
    }
    return 8.0 * (double)size / (double)(count * SHARDS);
}

START_TEST(eight_bits_and_more_are_within_a_hundredth_of_the_bound) {
    unsigned bits = (unsigned[]){8, 9, 16, 32}[_i / 2];
    ck_assert_double_le(stored_bits(bits, _i % 2), 1.008 * bits);
}

START_TEST(exact_filters_are_within_13_hundredths_of_the_bound) {
    double cost[10];
    for (unsigned bits = 1; bits < COUNT_OF(cost); bits++) cost[bits] = stored_bits(bits, true);
    for (uint64_t others = 400; others <= 100000; others++) {
        double ratio = (double)others / 100, bound = log2(1 + ratio) + ratio * log2(1 + 1 / ratio);
        unsigned bits = sizing_exact_base_bits(100, others);
        double taken = cost[bits] + cost[1] * (1 + ratio / (double)power_of_two(bits));
        if (taken > (others == 1000 ? 1.12 : 1.13) * bound)
            ck_abort_msg("%f of the bound at %.2f others a member", taken / bound, ratio);
    }
    ck_assert_uint_eq(sizing_exact_base_bits(100, 199), 0);
    ck_assert_uint_eq(sizing_exact_base_bits(100, 200), 1);
    ck_assert_uint_eq(sizing_exact_base_bits(1, UINT64_MAX), MAX_BITS);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_size_from_0_builds, 0, cpu_paths());
    tcase_add_test(tests, zero_is_an_ordinary_member_or_stranger);
    tcase_add_loop_test(tests, equal_hashes_change_no_byte, 0, 4);
    tcase_add_loop_test(tests, order_and_cpu_path_change_no_byte, 0, 5);
    tcase_add_loop_test(tests, strangers_do_not_match_even_if_they_repeat, 0, 8);
    tcase_add_loop_test(tests, every_fingerprint_bit_counts, 1, MAX_BITS + 1);
    tcase_add_loop_test(tests, any_bounds_keep_a_probe_inside_its_table, 0, cpu_paths());
    tcase_add_loop_test(tests, a_bucket_with_all_the_keys_builds, 0, 3);
    tcase_add_loop_test(tests, too_many_keys_for_a_start_or_a_shard_are_reported, 0, 2);
    tcase_add_loop_test(tests, eight_bits_and_more_are_within_a_hundredth_of_the_bound, 0, 8);
    tcase_add_test(tests, exact_filters_are_within_13_hundredths_of_the_bound);
}
