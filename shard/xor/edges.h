/* shard_edge and fingerprint_of for a vector of hashes. A compiler would spend a full 64-bit
 * multiply on each `scale`, which without AVX-512 is seven instructions in place of one. */
#pragma once

#include "shard/cpu/simd.h"
#include "shard/xor/xor.h"

struct edges {
    wide_u64 slot[3], fingerprint;
};

/* `words` are from shard_word. */
ALWAYS_INLINE struct edges edges_of(wide_u64 words, struct fingerprinter fingerprinter,
                                    wide_u64 hashes) {
    wide_u64 length = words >> 32 & 0xffff, mixed = hashes * words;
    wide_u64 start = simd_scale(mixed >> 32, words >> 48), second = simd_scale(mixed, length);
    wide_u64 segment = simd_scale(start >> 32, length);
    return (struct edges){{segment + (simd_scale(start, length) >> 32),
                           segment + length + (second >> 32),
                           segment + 2 * length + (simd_scale(second, length) >> 32)},
                          hashes * fingerprinter.multiplier >> (64 - fingerprinter.bits)};
}
