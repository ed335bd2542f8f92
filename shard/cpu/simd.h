/* The few steps that a compiler will not vectorise by itself. Each path has a file that defines
 * them all, and simd_portable.h says what each does. Code that is not a kernel gets that one. */
#pragma once

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
#include "shard/cpu/simd_x86.h"
#elif defined(KERNEL_NEON)
#include "shard/cpu/simd_neon.h"
#else
#include "shard/cpu/simd_portable.h"
#endif

enum { WIDE_LANES = sizeof(wide_u64) / sizeof(uint64_t) };

/* Reads no more than `count` words, and fills any further lanes with the last. */
ALWAYS_INLINE wide_u64 simd_load(const uint64_t *words, size_t count) {
    wide_u64 lanes;
    uint64_t padded[WIDE_LANES];
    if (UNLIKELY(count < WIDE_LANES)) {
#pragma GCC unroll 1
        for (size_t i = 0; i < WIDE_LANES; i++) padded[i] = words[min_u64(i, count - 1)];
        words = padded;
    }
    memcpy(&lanes, words, sizeof lanes);
    return lanes;
}

ALWAYS_INLINE void simd_store(uint64_t *words, wide_u64 lanes) {
    memcpy(words, &lanes, sizeof lanes);
}

/* Appends the values whose tag is `wanted`. May read and write LANES past the ends. */
ALWAYS_INLINE uint32_t *simd_select(uint32_t *out, const uint32_t *values, const uint8_t *tags,
                                    uint8_t wanted, size_t count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        out = simd_compress(out, values + i, simd_match_lanes(tags + i, (char)wanted));
    if (i == count) return out;
    uint32_t live = (UINT32_C(1) << (count - i)) - 1;
    return simd_compress(out, values + i, simd_match_lanes(tags + i, (char)wanted) & live);
}
