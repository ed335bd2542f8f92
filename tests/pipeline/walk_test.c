/* Paths that only billions of keys reach, forced here with stores of few partitions. */
#include "pipeline/spill/estimate.h"
#include "pipeline/spill/sets.h"
#include "pipeline/spill/walk.h"
#include "tests/support/support.h"

enum { COUNT = 3000000 };
static xorpack_error error;
#define OK(call) ck_assert_msg(!(call), "%s", error.message)

static struct store *store_of(struct workspace *workspace, unsigned bits, uint64_t first,
                              uint64_t end) {
    struct store *store;
    struct appender *appender;
    xorpack_status status = XORPACK_OK;
    OK(store_create(&store, workspace, bits, EVERY_HASH, &error));
    OK(appender_open(&appender, store, &error));
    for (uint64_t i = first; !status && i < end; i++)
        status = appender_add(appender, &(uint64_t){scramble(i)}, 1, &error);
    OK(status);
    appender_close(appender);
    OK(store_finish(store, &error));
    return store;
}

static struct tally tally_between(uint64_t first, uint64_t end) {
    struct tally tally = {end - first, 0};
    for (uint64_t i = first; i < end; i++) tally.sum += scramble(i);
    return tally;
}

static void assert_all_released(struct workspace *workspace) {
    while (workspace->stores) store_free(workspace->stores);
    ck_assert_uint_eq(workspace->budget.left, workspace->cap - PROGRAM_MEMORY);
    ck_assert_uint_eq(workspace->stored, 0);
}

/* With 1 bit a partition is split again, with 3 it is read several times, with 8 or 12 just once.
 */
START_TEST(partitions_larger_than_memory_lose_nothing) {
    unsigned bits = (unsigned[]){1, 3, 8, 12}[_i];
    struct workspace workspace;
    workspace_init(&workspace, 2, MIN_MEMORY, ".");
    struct store *all = store_of(&workspace, bits, 0, COUNT), *earlier;
    struct store *later = store_of(&workspace, bits, COUNT / 2, COUNT + 5);
    ck_assert_ptr_nonnull(all->files);

    struct difference difference;
    uint64_t estimate;
    OK(store_create_like(&earlier, all, &error));
    OK(store_subtract(all, later, EVERY_HASH, earlier, &difference, &error));
    ck_assert(tally_equal(difference.left, tally_between(0, COUNT)));
    ck_assert(tally_equal(difference.right, tally_between(COUNT / 2, COUNT + 5)));
    OK(store_subtract(earlier, NULL, EVERY_HASH, NULL, &difference, &error));
    ck_assert(tally_equal(difference.only_left, tally_between(0, COUNT / 2)));
    OK(store_estimate(all, &estimate, &error));
    ck_assert_double_eq_tol((double)estimate, COUNT, 0.05 * COUNT);
    assert_all_released(&workspace);
}

START_TEST(a_lost_key_stops_the_run) {
    struct workspace workspace;
    workspace_init(&workspace, 1, MIN_MEMORY, ".");
    struct store *store = store_of(&workspace, PARTITION_BITS, 0, 1000);
    tally_add(&store->tally, (struct tally){1, 12345});
    ck_assert_int_eq(store_subtract(store, NULL, EVERY_HASH, NULL, NULL, &error), XORPACK_ERROR_IO);
    ck_assert_ptr_nonnull(strstr(error.message, "keys were lost"));
    assert_all_released(&workspace);
}

struct order {
    size_t greed;
    uint64_t next_group;
};

static xorpack_status visit_greedily(void *context, void *worker, struct morsel *morsel,
                                     xorpack_error *failure) {
    uint64_t *groups = worker;
    groups[0] = morsel->first_group;
    groups[1] = morsel->first_group + morsel->group_count;
    return buffer_reserve(&morsel->scratch, ((struct order *)context)->greed, failure);
}

static xorpack_status commit_in_order(void *context, void *worker, xorpack_error *failure) {
    struct order *order = context;
    const uint64_t *groups = worker;
    if (groups[0] != order->next_group) return error_set(failure, XORPACK_ERROR_IO, "out of order");
    order->next_group = groups[1];
    return XORPACK_OK;
}

/* The visitor claims to need nothing, and takes so much that only one thread can have it, or none.
 */
START_TEST(a_wrong_estimate_changes_no_result) {
    static const struct visitor visitor = {2 * sizeof(uint64_t), visit_greedily, commit_in_order,
                                           NULL};
    struct workspace workspace;
    workspace_init(&workspace, 4, MIN_MEMORY, ".");
    struct order order = {.greed = _i ? MIN_MEMORY : 16 << 20};
    struct walk walk = {.step = "testing",
                        .stores = {store_of(&workspace, 4, 0, 100000)},
                        .range = EVERY_HASH,
                        .group_bits = 7,
                        .most_morsel_bits = 7,
                        .visitor = &visitor,
                        .context = &order};
    ck_assert_int_eq(walk_run(&walk, &error), _i ? XORPACK_ERROR_LIMIT : XORPACK_OK);
    ck_assert_uint_eq(order.next_group, _i ? 0 : 128);
    ck_assert(tally_equal(walk.seen[0], tally_between(0, _i ? 0 : 100000)));
    assert_all_released(&workspace);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, partitions_larger_than_memory_lose_nothing, 0, 4);
    tcase_add_test(tests, a_lost_key_stops_the_run);
    tcase_add_loop_test(tests, a_wrong_estimate_changes_no_result, 0, 2);
}
