/* The few steps that a compiler will not vectorise by itself. For kernels only. */
#pragma once

#include "shard/bytes.h"
#include "shard/cpu/cpu.h"

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
#include <immintrin.h>
#endif

enum { LANES = 16 };

/* Bit i is set where bytes[i] is `wanted`, for 64 bytes. */
ALWAYS_INLINE uint64_t simd_match(const void *bytes, char wanted) {
#if defined(KERNEL_AVX512)
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8(wanted));
#elif defined(KERNEL_AVX2)
    const __m256i *halves = bytes;
    __m256i low = _mm256_cmpeq_epi8(_mm256_loadu_si256(halves), _mm256_set1_epi8(wanted));
    __m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), _mm256_set1_epi8(wanted));
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
#else
    const uint64_t ones = 0x0101010101010101, low_sevens = 0x7f * ones;
    uint64_t mask = 0;
    for (size_t i = 0; i < 64; i += 8) {
        uint64_t differs = load_le((const char *)bytes + i, 8) ^ (ones * (uint8_t)wanted);
        uint64_t zero_tops = ~(((differs & low_sevens) + low_sevens) | differs | low_sevens);
        mask |= (zero_tops * 0x0002040810204081) >> 56 << i;
    }
    return mask;
#endif
}

/* Bit i is set where values[i] is not zero, for LANES values. */
ALWAYS_INLINE uint32_t simd_nonzero(const uint32_t *values) {
#if defined(KERNEL_AVX512)
    __m512i all = _mm512_loadu_si512(values);
    return _mm512_test_epi32_mask(all, all);
#else
    uint32_t mask = 0;
    for (unsigned i = 0; i < LANES; i++) mask |= (uint32_t)(values[i] != 0) << i;
    return mask;
#endif
}

/* Appends those of LANES values whose bit is set. May write all LANES. Returns the new end. */
ALWAYS_INLINE uint32_t *simd_compress(uint32_t *out, const uint32_t *values, uint32_t mask) {
#if defined(KERNEL_AVX512)
    _mm512_storeu_si512(out,
                        _mm512_maskz_compress_epi32((__mmask16)mask, _mm512_loadu_si512(values)));
    return out + __builtin_popcount(mask);
#else
    for (unsigned i = 0; i < LANES; i++) *out = values[i], out += mask >> i & 1;
    return out;
#endif
}

/* The reverse: fills LANES places, with zero where the bit is clear. May read LANES values. */
ALWAYS_INLINE const uint32_t *simd_expand(uint32_t *out, const uint32_t *values, uint32_t mask) {
#if defined(KERNEL_AVX512)
    _mm512_storeu_si512(out,
                        _mm512_maskz_expand_epi32((__mmask16)mask, _mm512_loadu_si512(values)));
    return values + __builtin_popcount(mask);
#else
    for (unsigned i = 0; i < LANES; i++, mask >>= 1)
        out[i] = *values & -(mask & 1), values += mask & 1;
    return values;
#endif
}

/* Appends the values whose tag is `wanted`. May read and write LANES past the ends. */
ALWAYS_INLINE uint32_t *simd_select(uint32_t *out, const uint32_t *values, const uint8_t *tags,
                                    uint8_t wanted, size_t count) {
#if defined(KERNEL_AVX512)
    for (size_t i = 0; i < count; i += LANES) {
        __mmask16 live = (__mmask16)_bzhi_u32(0xffff, (unsigned)min_u64(count - i, LANES));
        __m128i some = _mm_loadu_si128((const void *)(tags + i));
        out = simd_compress(out, values + i,
                            _mm_mask_cmpeq_epi8_mask(live, some, _mm_set1_epi8((char)wanted)));
    }
#else
    for (size_t i = 0; i < count; i++) *out = values[i], out += tags[i] == wanted;
#endif
    return out;
}

/* The lowest bit that is set; any number up to 64 if none is. */
ALWAYS_INLINE uint64_t simd_first(uint64_t mask) {
#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
    return _tzcnt_u64(mask);
#else
    return (uint64_t)__builtin_ctzll(mask | power_of_two(63));
#endif
}
