/* The steps of simd.h in plain C. */
#pragma once

#include "shard/cpu/lanes.h"

/* As many words as a register holds. */
typedef uint64_t wide_u64 __attribute__((vector_size(8)));

/* The whole products of the low halves. */
ALWAYS_INLINE wide_u64 simd_scale(wide_u64 a, wide_u64 b) {
    return (a & UINT32_MAX) * (b & UINT32_MAX);
}

#define EACH_BYTE UINT64_C(0x0101010101010101)

/* Bit i is the lowest bit of byte i. */
ALWAYS_INLINE uint64_t lowest_bits_of_bytes(uint64_t word) {
    return (word & EACH_BYTE) * 0x0102040810204080 >> 56;
}

ALWAYS_INLINE uint64_t match_bytes(const char *bytes, size_t count, char wanted) {
    const uint64_t low_sevens = 0x7f * EACH_BYTE;
    uint64_t mask = 0;
    for (size_t i = 0; i < count; i += 8) {
        uint64_t differs = load_le(bytes + i, 8) ^ (EACH_BYTE * (uint8_t)wanted);
        uint64_t zero_tops = ~(((differs & low_sevens) + low_sevens) | differs);
        mask |= lowest_bits_of_bytes(zero_tops >> 7) << i;
    }
    return mask;
}

/* Bit i is set where bytes[i] is `wanted`, for 64 bytes. */
ALWAYS_INLINE uint64_t simd_match(const void *bytes, char wanted) {
    return match_bytes(bytes, 64, wanted);
}

/* The same for LANES bytes. */
ALWAYS_INLINE uint32_t simd_match_lanes(const void *bytes, char wanted) {
    return (uint32_t)match_bytes(bytes, LANES, wanted);
}

/* Bit i is set where values[i] is not zero, for LANES values. */
ALWAYS_INLINE uint32_t simd_nonzero(const uint32_t *values) {
    uint32_t mask = 0;
    for (unsigned i = 0; i < LANES; i++) mask |= (uint32_t)(values[i] != 0) << i;
    return mask;
}

/* Bit i is the top bit of lane i. */
ALWAYS_INLINE uint32_t simd_top_bits(const eight_u32 *lanes) {
    uint32_t mask = 0;
    for (unsigned i = 0; i < 8; i++) mask |= (*lanes)[i] >> 31 << i;
    return mask;
}

/* Xors `added` into the lanes in which `picks`, which is below 2^31, is not zero. */
ALWAYS_INLINE void simd_xor_where(eight_u32 *lanes, const eight_u32 *picks, uint32_t added) {
    *lanes ^= (eight_u32)(-(eight_i32)*picks >> 31) & added;
}

/* Appends those of LANES values whose bit is set. May write all LANES. Returns the new end. */
ALWAYS_INLINE uint32_t *simd_compress(uint32_t *out, const uint32_t *values, uint32_t mask) {
    for (unsigned i = 0; i < LANES; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): such lanes are dropped
        *out = values[i];
        out += mask >> i & 1;
    }
    return out;
}

/* The reverse: fills LANES places, with zero where the bit is clear. May read LANES values. */
ALWAYS_INLINE const uint32_t *simd_expand(uint32_t *out, const uint32_t *values, uint32_t mask) {
    for (unsigned i = 0; i < LANES; i++, mask >>= 1) {
        out[i] = *values & -(mask & 1);
        values += mask & 1;
    }
    return values;
}

/* Reads eight rows of eight bytes, `stride` apart, and masks each byte of row r with byte r of
 * `masks`. Bit c of the result is the parity of all that is left in column c. Bits from 8 up are
 * noise. */
ALWAYS_INLINE uint32_t simd_column_parities(const uint8_t *rows, size_t stride, uint64_t masks) {
    uint64_t sum = 0;
    for (size_t row = 0; row < 8; row++, masks >>= 8)
        sum ^= load_le(rows + row * stride, 8) & (uint8_t)masks * EACH_BYTE;
    sum ^= sum >> 4;
    sum ^= sum >> 2;
    return (uint32_t)lowest_bits_of_bytes(sum ^ sum >> 1);
}

/* The lowest bit that is set; any number up to 64 if none is. */
ALWAYS_INLINE uint64_t simd_first(uint64_t mask) {
    return (uint64_t)__builtin_ctzll(mask | power_of_two(63));
}
