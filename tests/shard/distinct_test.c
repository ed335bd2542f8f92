#include "shard/distinct.h"
#include "tests/support/support.h"

#include <stdlib.h>

enum { VALUES = 3000, MOST = 4000 };

static size_t draw(uint64_t *state, uint64_t *hashes, bool drawn[VALUES], uint64_t step) {
    size_t count = random_below(state, MOST);
    for (size_t i = 0; i < count; i++) {
        uint64_t value = random_below(state, VALUES);
        drawn[value] = true;
        hashes[i] = value * step;
    }
    return count;
}

/* Spread hashes, and crowded ones. */
START_TEST(subtracting_and_sorting_agree_with_a_plain_set) {
    uint64_t state = _i, step = _i % 2 ? UINT64_MAX / VALUES : 1, hashes[MOST], unwanted[MOST],
             sum = 0;
    bool had[VALUES] = {0}, banned[VALUES] = {0};
    size_t all = draw(&state, hashes, had, step), count = all,
           unwanted_count = draw(&state, unwanted, banned, step);
    void *scratch = malloc(distinct_scratch_size(count + unwanted_count));
    for (size_t i = 0; i < all; i++) sum += hashes[i];
    struct overlap shared = distinct_subtract(hashes, &count, unwanted, &unwanted_count, scratch);
    uint64_t sorted[MOST];
    distinct_sort(hashes, count, 0, scratch, sorted);

    size_t kept = 0;
    for (uint64_t value = 0; value < VALUES; value++) {
        if (had[value] && !banned[value] && sorted[kept++] != value * step)
            ck_abort_msg("wrong at %zu", kept);
        if (had[value] && banned[value]) shared.count--, shared.sum -= value * step;
        unwanted_count -= banned[value];
    }
    for (size_t i = 0; i < all; i++) sum -= hashes[i];
    ck_assert(kept == count && !unwanted_count && !shared.count && !shared.sum);
    ck_assert_msg(!sum, "what was dropped is not behind what was kept");
    free(scratch);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, subtracting_and_sorting_agree_with_a_plain_set, 0, 10);
}
