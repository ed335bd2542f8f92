/* Little-endian integers at any alignment, and small arithmetic. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline uint64_t load_le(const void *from, size_t size) {
    uint64_t value = 0;
    memcpy(&value, from, size);
    return le64toh(value);
}

static inline void store_le(void *to, uint64_t value, size_t size) {
    value = htole64(value);
    memcpy(to, &value, size);
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t max_u64(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint64_t divide_up(uint64_t a, uint64_t b) { return (a + b - 1) / b; }
static inline uint64_t round_up(uint64_t a, uint64_t step) { return divide_up(a, step) * step; }
static inline uint64_t power_of_two(unsigned bits) { return UINT64_C(1) << bits % 64; }

/* The fewest bits whose power of two reaches the value. */
static inline unsigned log2_up(uint64_t value) {
    return value > 1 ? 64 - (unsigned)__builtin_clzll(value - 1) : 0;
}

/* Eight at a time: the multiply adds a word's bytes up in its top one. */
static inline size_t count_true(const bool *values, size_t count) {
    size_t found = 0, i = 0;
    for (; i + 8 <= count; i += 8) found += load_le(values + i, 8) * 0x0101010101010101 >> 56;
#pragma GCC unroll 1
    for (; i < count; i++) found += values[i];
    return found;
}
