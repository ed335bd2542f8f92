#include "formats/keys/hash.h"

ALWAYS_INLINE size_t hash_class(const struct plain_block *block, uint32_t *numbers, size_t count,
                                size_t shortest, size_t longest) {
    const struct plain_block own = *block;
    uint32_t *rest = numbers;
    for (const uint32_t *next = numbers; next < numbers + count; next++) {
        uint32_t i = *next;
        struct text key = {own.keys[i], own.lengths[i]};
        if (key.length < shortest || key.length > longest) __builtin_unreachable();
        if (UNLIKELY(key.length > LONGEST_INLINE || !is_plain(&block->limits, key))) {
            *rest++ = i;
            continue;
        }
        /* Told again, or clang keeps XXH3's code for long keys. */
        if (key.length > min_u64(longest, LONGEST_INLINE)) __builtin_unreachable();
        own.hashes[i] = XXH3_64bits_withSeed(key.bytes, key.length, own.seed);
    }
    return (size_t)(rest - numbers);
}

__attribute__((flatten)) size_t KERNEL(hash_plain)(const struct plain_block *block,
                                                   enum length_class kind, uint32_t *numbers,
                                                   size_t count) {
    if (kind == TO_16) return hash_class(block, numbers, count, 0, 16);
    if (kind == TO_32) return hash_class(block, numbers, count, 17, 32);
    return hash_class(block, numbers, count, 33, SIZE_MAX);
}
