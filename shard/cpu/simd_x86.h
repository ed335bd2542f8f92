/* The steps of simd_portable.h for AVX2 and AVX-512. */
#pragma once

#include "shard/cpu/lanes.h"

#include <immintrin.h>

ALWAYS_INLINE __m256i load_256(const void *from) { return _mm256_loadu_si256(from); }

#ifdef KERNEL_AVX512

typedef uint64_t wide_u64 __attribute__((vector_size(64)));

ALWAYS_INLINE wide_u64 simd_scale(wide_u64 a, wide_u64 b) {
    return (wide_u64)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE uint64_t simd_match(const void *bytes, char wanted) {
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8(wanted));
}

ALWAYS_INLINE uint32_t simd_match_lanes(const void *bytes, char wanted) {
    return _mm_cmpeq_epi8_mask(_mm_loadu_si128(bytes), _mm_set1_epi8(wanted));
}

ALWAYS_INLINE uint32_t simd_nonzero(const uint32_t *values) {
    __m512i all = _mm512_loadu_si512(values);
    return _mm512_test_epi32_mask(all, all);
}

ALWAYS_INLINE uint32_t *simd_compress(uint32_t *out, const uint32_t *values, uint32_t mask) {
    _mm512_storeu_si512(out,
                        _mm512_maskz_compress_epi32((__mmask16)mask, _mm512_loadu_si512(values)));
    return out + __builtin_popcount(mask);
}

ALWAYS_INLINE const uint32_t *simd_expand(uint32_t *out, const uint32_t *values, uint32_t mask) {
    _mm512_storeu_si512(out,
                        _mm512_maskz_expand_epi32((__mmask16)mask, _mm512_loadu_si512(values)));
    return values + __builtin_popcount(mask);
}

ALWAYS_INLINE void simd_xor_where(eight_u32 *lanes, const eight_u32 *picks, uint32_t added) {
    __mmask8 picked = _mm256_test_epi32_mask((__m256i)*picks, (__m256i)*picks);
    *lanes = (eight_u32)_mm256_mask_xor_epi32((__m256i)*lanes, picked, (__m256i)*lanes,
                                              (__m256i)((eight_u32){0} + added));
}

#else

typedef uint64_t wide_u64 __attribute__((vector_size(32)));

ALWAYS_INLINE wide_u64 simd_scale(wide_u64 a, wide_u64 b) {
    return (wide_u64)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE uint64_t simd_match(const void *bytes, char wanted) {
    __m256i low = _mm256_cmpeq_epi8(load_256(bytes), _mm256_set1_epi8(wanted));
    __m256i high = _mm256_cmpeq_epi8(load_256((const char *)bytes + 32), _mm256_set1_epi8(wanted));
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

ALWAYS_INLINE uint32_t simd_match_lanes(const void *bytes, char wanted) {
    return (uint32_t)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128(bytes), _mm_set1_epi8(wanted)));
}

ALWAYS_INLINE uint32_t simd_nonzero(const uint32_t *values) {
    uint32_t zeros = 0;
    for (unsigned i = 0; i < LANES; i += 8) {
        __m256i zero = _mm256_cmpeq_epi32(load_256(values + i), _mm256_setzero_si256());
        zeros |= (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(zero)) << i;
    }
    return zeros ^ 0xffff;
}

ALWAYS_INLINE __m256i load_lanes(const uint64_t *lanes) {
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)lanes));
}

ALWAYS_INLINE uint32_t *simd_compress(uint32_t *out, const uint32_t *values, uint32_t mask) {
    for (unsigned i = 0; i < LANES; i += 8) {
        uint8_t eight = (uint8_t)(mask >> i);
        __m256i lanes = load_lanes(&compress_lanes[eight]);
        _mm256_storeu_si256((void *)out, _mm256_permutevar8x32_epi32(load_256(values + i), lanes));
        out += __builtin_popcount(eight);
    }
    return out;
}

ALWAYS_INLINE const uint32_t *simd_expand(uint32_t *out, const uint32_t *values, uint32_t mask) {
    for (unsigned i = 0; i < LANES; i += 8) {
        uint8_t eight = (uint8_t)(mask >> i);
        __m256i lanes = load_lanes(&expand_lanes[eight]);
        __m256i moved = _mm256_permutevar8x32_epi32(load_256(values), lanes);
        __m256i empty = _mm256_cmpeq_epi32(lanes, _mm256_set1_epi32(NO_LANE));
        _mm256_storeu_si256((void *)(out + i), _mm256_andnot_si256(empty, moved));
        values += __builtin_popcount(eight);
    }
    return values;
}

/* Taking on a sign does the test and the masking in one step. */
ALWAYS_INLINE void simd_xor_where(eight_u32 *lanes, const eight_u32 *picks, uint32_t added) {
    *lanes ^= (eight_u32)_mm256_sign_epi32((__m256i)((eight_u32){0} + added), (__m256i)*picks);
    __asm__("" : "+x"(*lanes)); /* gcc would regroup a run of these, and run out of registers */
}

#endif

ALWAYS_INLINE uint32_t simd_top_bits(const eight_u32 *lanes) {
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps((__m256i)*lanes));
}

ALWAYS_INLINE __m256i load_four_rows(const uint8_t *rows, size_t stride) {
    if (stride == 8) return load_256(rows);
    return _mm256_setr_epi64x((int64_t)load_le(rows, 8), (int64_t)load_le(rows + stride, 8),
                              (int64_t)load_le(rows + 2 * stride, 8),
                              (int64_t)load_le(rows + 3 * stride, 8));
}

ALWAYS_INLINE uint32_t simd_column_parities(const uint8_t *rows, size_t stride, uint64_t masks) {
    const int64_t each = 0x0101010101010101;
    __m256i all = _mm256_set1_epi64x((int64_t)masks);
    __m256i first = _mm256_shuffle_epi8(all, _mm256_setr_epi64x(0, each, 2 * each, 3 * each));
    __m256i last =
        _mm256_shuffle_epi8(all, _mm256_setr_epi64x(4 * each, 5 * each, 6 * each, 7 * each));
    __m256i four =
        (load_four_rows(rows, stride) & first) ^ (load_four_rows(rows + 4 * stride, stride) & last);
    __m128i sum = _mm256_castsi256_si128(four) ^ _mm256_extracti128_si256(four, 1);
    sum ^= _mm_unpackhi_epi64(sum, sum);
    sum ^= _mm_slli_epi64(sum, 4);
    sum ^= _mm_slli_epi64(sum, 2);
    sum ^= _mm_slli_epi64(sum, 1);
    return (uint32_t)_mm_movemask_epi8(sum);
}

ALWAYS_INLINE uint64_t simd_first(uint64_t mask) { return _tzcnt_u64(mask); }
