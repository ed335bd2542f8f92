/* The steps of simd_portable.h for NEON. It has no instruction that makes a mask of bits, so each
 * lane keeps the one bit that is its own, and the lanes are added up. */
#pragma once

#include "shard/cpu/lanes.h"

#include <arm_neon.h>

typedef uint64_t wide_u64 __attribute__((vector_size(16)));

ALWAYS_INLINE wide_u64 simd_scale(wide_u64 a, wide_u64 b) {
    return (wide_u64)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
}

ALWAYS_INLINE uint8x16_t own_bits(void) {
    return vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
}

ALWAYS_INLINE uint8x16_t match_bits(const uint8_t *bytes, char wanted) {
    return vceqq_u8(vld1q_u8(bytes), vdupq_n_u8((uint8_t)wanted)) & own_bits();
}

ALWAYS_INLINE uint64_t simd_match(const void *bytes, char wanted) {
    const uint8_t *at = bytes;
    uint8x16_t low = vpaddq_u8(match_bits(at, wanted), match_bits(at + 16, wanted));
    uint8x16_t high = vpaddq_u8(match_bits(at + 32, wanted), match_bits(at + 48, wanted));
    uint8x16_t all = vpaddq_u8(low, high);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(all, all)), 0);
}

ALWAYS_INLINE uint32_t simd_match_lanes(const void *bytes, char wanted) {
    uint8x16_t bits = match_bits(bytes, wanted);
    return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

/* From eight lanes of all ones or all zeros. */
ALWAYS_INLINE uint32_t mask_of(uint32x4_t low, uint32x4_t high) {
    uint16x8_t lanes = vuzp1q_u16(vreinterpretq_u16_u32(low), vreinterpretq_u16_u32(high));
    return vaddvq_u16(lanes & vmovl_u8(vget_low_u8(own_bits())));
}

ALWAYS_INLINE uint32_t simd_nonzero(const uint32_t *values) {
    uint32_t mask = 0;
    for (unsigned i = 0; i < LANES; i += 8) {
        uint32x4_t low = vld1q_u32(values + i), high = vld1q_u32(values + i + 4);
        mask |= mask_of(vtstq_u32(low, low), vtstq_u32(high, high)) << i;
    }
    return mask;
}

ALWAYS_INLINE uint32_t simd_top_bits(const eight_u32 *lanes) {
    const int32_t *values = (const int32_t *)lanes;
    return mask_of(vcltzq_s32(vld1q_s32(values)), vcltzq_s32(vld1q_s32(values + 4)));
}

ALWAYS_INLINE void simd_xor_where(eight_u32 *lanes, const eight_u32 *picks, uint32_t added) {
    *lanes ^= (eight_u32)(-(eight_i32)*picks >> 31) & added;
}

/* The look-up is by bytes, and gives zero for those of NO_LANE. */
ALWAYS_INLINE void move_eight(uint32_t *out, const uint32_t *values, uint64_t lanes) {
    uint8x16x2_t from = {
        {vld1q_u8((const uint8_t *)values), vld1q_u8((const uint8_t *)(values + 4))}};
    uint16x8_t wide = vmovl_u8(vcreate_u8(lanes));
    uint32x4_t halves[2] = {vmovl_u16(vget_low_u16(wide)), vmovl_high_u16(wide)};
    for (int i = 0; i < 2; i++) {
        uint32x4_t bytes = vmlaq_n_u32(vdupq_n_u32(0x03020100), halves[i], 0x04040404);
        vst1q_u8((uint8_t *)(out + 4 * i), vqtbl2q_u8(from, vreinterpretq_u8_u32(bytes)));
    }
}

ALWAYS_INLINE uint32_t *simd_compress(uint32_t *out, const uint32_t *values, uint32_t mask) {
    for (unsigned i = 0; i < LANES; i += 8) {
        uint8_t eight = (uint8_t)(mask >> i);
        move_eight(out, values + i, compress_lanes[eight]);
        out += __builtin_popcount(eight);
    }
    return out;
}

ALWAYS_INLINE const uint32_t *simd_expand(uint32_t *out, const uint32_t *values, uint32_t mask) {
    for (unsigned i = 0; i < LANES; i += 8) {
        uint8_t eight = (uint8_t)(mask >> i);
        move_eight(out + i, values, expand_lanes[eight]);
        values += __builtin_popcount(eight);
    }
    return values;
}

ALWAYS_INLINE uint32_t simd_column_parities(const uint8_t *rows, size_t stride, uint64_t masks) {
    uint8x16_t all = vreinterpretq_u8_u64(vdupq_n_u64(masks)), sum = vdupq_n_u8(0);
#pragma GCC unroll 4
    for (uint8_t row = 0; row < 8; row += 2) {
        const uint8_t *at = rows + row * stride;
        uint8x16_t pair =
            stride == 8 ? vld1q_u8(at) : vcombine_u8(vld1_u8(at), vld1_u8(at + stride));
        sum ^= pair & vqtbl1q_u8(all, vcombine_u8(vdup_n_u8(row), vdup_n_u8(row | 1)));
    }
    uint8x8_t counts = vcnt_u8(vget_low_u8(sum) ^ vget_high_u8(sum));
    return vaddv_u8(vtst_u8(counts, vdup_n_u8(1)) & vget_low_u8(own_bits()));
}

ALWAYS_INLINE uint64_t simd_first(uint64_t mask) {
    return mask ? (uint64_t)__builtin_ctzll(mask) : 64;
}
