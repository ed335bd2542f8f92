/* Tables of any width: value i takes bits i * width upward, in little-endian order. */
#pragma once

#include "shard/bytes.h"
#include "shard/cpu/cpu.h"

/* Packed bytes are read and written a word at a time, so this many must be usable after them. */
enum { PACKING_SLACK = 64 };

static inline uint64_t packed_size(uint64_t count, unsigned bits) { return (count * bits + 7) / 8; }

ALWAYS_INLINE uint64_t low_bits(uint64_t value, unsigned bits) {
    return value & (power_of_two(bits) - 1);
}

/* The value that starts at a bit, with other values above it. */
ALWAYS_INLINE uint64_t packed_from(const uint8_t *table, uint64_t bit) {
    return load_le(table + bit / 8, 8) >> bit % 8;
}

KERNEL_DECLARE(void, pack, const uint32_t *values, size_t count, unsigned bits, uint8_t *packed);
KERNEL_DECLARE(void, unpack, const uint8_t *packed, size_t count, unsigned bits, uint32_t *values);
