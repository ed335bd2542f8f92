/* False-positive rates as users get them: built by the command, asked through the library. */
#include "shard/table.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

enum { MEMBERS = 100000, BATCH = 4096 };

static void assert_rate(unsigned bits, const char *layout, uint64_t (*key)(uint64_t)) {
    uint64_t *numbers = malloc((size_t)8 * MEMBERS), hits = 0,
             trials = max_u64(UINT64_C(400) << bits, 1 << 20);
    bool answers[BATCH];
    xorpack *set;
    for (uint64_t i = 0; i < MEMBERS; i++) numbers[i] = key(i);
    write_file("keys.u64", numbers, (size_t)8 * MEMBERS);
    ck_assert_int_eq(
        run_xorpack("build keys.u64 -o set.xpkz -q --bits %u --layout %s", bits, layout), 0);
    ck_assert_int_eq(xorpack_open(&set, "set.xpkz", NULL, NULL), XORPACK_OK);
    for (uint64_t first = MEMBERS; first < MEMBERS + trials; first += BATCH) {
        for (uint64_t i = 0; i < BATCH; i++) numbers[i] = key(first + i);
        hits += xorpack_may_contain_many_u64(set, numbers, BATCH, answers);
    }
    assert_binomial(hits, trials, 1 / (double)power_of_two(bits));
    xorpack_close(set);
    free(numbers);
}

static uint64_t in_sequence(uint64_t i) { return i; }
static uint64_t strided(uint64_t i) { return i * 4096; }
static uint64_t in_the_top_bits(uint64_t i) { return i << 35; }

/* A loop's index is a width and a layout. */
static void assert_rate_of_case(int index, uint64_t (*key)(uint64_t)) {
    unsigned bits = index / LAYOUTS;
    if (bits >= table_least_bits(index % LAYOUTS))
        assert_rate(bits, layout_names[index % LAYOUTS], key);
}

START_TEST(sequential_integers_match_at_the_rate) { assert_rate_of_case(_i, in_sequence); }

START_TEST(scattered_and_shifted_integers_match_at_the_rate) {
    assert_rate_of_case(_i, scramble);
    assert_rate_of_case(_i, in_the_top_bits);
}

START_TEST(strided_integers_match_a_ribbon_at_the_rate) { assert_rate(_i, "ribbon", strided); }

START_TEST(text_matches_at_the_rate) {
    uint64_t hits = 0, trials = UINT64_C(400) << (_i ? 16 : 10);
    FILE *file = fopen("keys.txt", "w");
    xorpack *set;
    for (int i = 0; i < MEMBERS; i++) fprintf(file, "%d\n", i);
    fclose(file);
    ck_assert_int_eq(run_xorpack("build keys.txt -o set.xpkz -q --bits %d", _i ? 16 : 8), 0);
    ck_assert_int_eq(xorpack_open(&set, "set.xpkz", NULL, NULL), XORPACK_OK);
    for (uint64_t i = 0; i < trials; i++) hits += xorpack_may_contain_u64(set, MEMBERS + i);
    assert_binomial(hits, trials, _i ? 1.0 / 65536 : 1.0 / 256);
    xorpack_close(set);
}

void add_tests(TCase *tests) {
    /* Each bit doubles the time, and a sanitizer sees no new code past 16. */
    int widest = getenv("XORPACK_SANITIZED") ? 16 : 20;
    tcase_add_loop_test(tests, sequential_integers_match_at_the_rate, LAYOUTS,
                        LAYOUTS * (widest + 1));
    tcase_add_loop_test(tests, scattered_and_shifted_integers_match_at_the_rate, LAYOUTS,
                        LAYOUTS * (getenv("XORPACK_THOROUGH") ? 21 : 17));
    tcase_add_loop_test(tests, strided_integers_match_a_ribbon_at_the_rate, 1, widest + 1);
    tcase_add_loop_test(tests, text_matches_at_the_rate, 0, 2);
}
