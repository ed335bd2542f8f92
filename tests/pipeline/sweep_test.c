/* Paths that only billions of keys reach, forced here with stores of few buckets. */
#include "pipeline/sieve.h"
#include "tests/support/support.h"

#include <stdio.h>

enum { COUNT = 3000000 };

static struct store *store_of(struct machine *machine, unsigned bits, uint64_t first, uint64_t end,
                              uint64_t (*hash_of)(uint64_t)) {
    struct store *store = store_create(machine, bits);
    struct shelf *shelf = shelf_create(store);
    for (uint64_t i = first; i < end; i++) shelf_add(shelf, &(uint64_t){hash_of(i)}, 1);
    store_settle(store);
    return store;
}

static struct tally tally_between(uint64_t first, uint64_t end) {
    struct tally tally = {end - first, 0};
    for (uint64_t i = first; i < end; i++) tally.sum += scramble(i);
    return tally;
}

/* With 1 bit a bucket is split again on disk, with 3 it is read several times, with 8 just once. */
START_TEST(buckets_larger_than_memory_lose_nothing) {
    unsigned bits = (unsigned[]){1, 3, 8}[_i];
    struct machine machine = {.threads = 2, .memory = MIN_MEMORY, .tmp = "."};
    struct store *all = store_of(&machine, bits, 0, COUNT, scramble),
                 *later = store_of(&machine, bits, COUNT / 2, COUNT + 5, scramble);
    ck_assert_ptr_nonnull(all->files);
    struct sieved sieved;
    struct store *earlier = sieve_to_store((struct sieve){.from = all, .except = later}, &sieved);
    ck_assert(tally_equal(sieved.from, tally_between(0, COUNT)));
    ck_assert(tally_equal(sieved.except, tally_between(COUNT / 2, COUNT + 5)));
    ck_assert(
        tally_equal(sieve_run((struct sieve){.from = earlier}).kept, tally_between(0, COUNT / 2)));
    ck_assert_double_eq_tol((double)store_estimate(all), COUNT, 0.05 * COUNT);
    store_free(all);
    store_free(later);
    store_free(earlier);
    ck_assert_uint_eq(machine.held, 0);
}

START_TEST(a_lost_key_stops_the_run) {
    struct machine machine = {.threads = 1, .memory = MIN_MEMORY, .tmp = "."};
    struct store *store = store_of(&machine, BUCKET_BITS, 0, 1000, scramble);
    tally_add(&store->tally, (struct tally){1, 12345});
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
    sieve_run((struct sieve){.from = store});
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, buckets_larger_than_memory_lose_nothing, 0, 3);
    tcase_add_exit_test(tests, a_lost_key_stops_the_run, EXIT_SYSTEM);
}
