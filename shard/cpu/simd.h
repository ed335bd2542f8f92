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
