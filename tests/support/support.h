/* What the Check suites share. Each defines add_tests, and runs in a temporary directory. */
#pragma once

#include "formats/query/xorpack.h"
#include "shard/shard.h"

#include <check.h>

void add_tests(TCase *tests);

/* SplitMix64, so that every run sees the same numbers. */
static inline uint64_t random_next(uint64_t *state) {
    return scramble(*state += 0x9e3779b97f4a7c15);
}
static inline uint64_t random_below(uint64_t *state, uint64_t limit) {
    return random_next(state) % limit;
}

/* How many CPU paths this machine has: set cpu_path to anything below. */
int cpu_paths(void);

void write_file(const char *path, const void *bytes, size_t size);

/* The caller frees it. */
uint8_t *read_file(const char *path, size_t *size);

/* Runs $BUILD/xorpack through the shell with these arguments, and returns its exit code. */
__attribute__((format(printf, 1, 2))) int run_xorpack(const char *format, ...);

/* Fails unless `hits` of `trials` is within five standard deviations of the rate. */
void assert_binomial(uint64_t hits, uint64_t trials, double rate);
