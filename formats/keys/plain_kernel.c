#include "formats/keys/hash.h"

ALWAYS_INLINE size_t hash_class(const struct plain_block *block, uint32_t *numbers, size_t count,
                                size_t shortest, size_t longest, bool names) {
    const struct plain_block own = *block;
    uint32_t *rest = numbers;
    for (const uint32_t *next = numbers; next < numbers + count; next++) {
        uint32_t i = *next;
        struct text key = {own.keys[i], own.lengths[i]};
        if (key.length < shortest || key.length > longest) __builtin_unreachable();
        if (UNLIKELY(key.length > LONGEST_INLINE ||
                     !(names ? is_plain_name(key) : is_plain(&block->limits, key)))) {
            *rest++ = i;
            continue;
        }
        /* Told again, or clang keeps XXH3's code for long keys. */
        if (key.length > min_u64(longest, LONGEST_INLINE)) __builtin_unreachable();
        own.hashes[i] = XXH3_64bits_withSeed(key.bytes, key.length, own.seed);
    }
    return (size_t)(rest - numbers);
}

/* A function for each class, since gcc runs out of registers when they share one. */
#define HASH_CLASS(name, shortest, longest, names)                                                 \
    __attribute__((flatten, noinline)) static size_t name(const struct plain_block *block,         \
                                                          uint32_t *numbers, size_t count) {       \
        return hash_class(block, numbers, count, shortest, longest, names);                        \
    }
HASH_CLASS(hash_to_16, 0, 16, false)
HASH_CLASS(hash_to_32, 17, 32, false)
HASH_CLASS(hash_longer, 33, SIZE_MAX, false)
HASH_CLASS(hash_names_to_16, 0, 16, true)
HASH_CLASS(hash_names_to_32, 17, 32, true)
HASH_CLASS(hash_longer_names, 33, SIZE_MAX, true)

size_t KERNEL(hash_plain)(const struct plain_block *block, enum length_class kind,
                          uint32_t *numbers, size_t count) {
    if (kind == TO_16) return (block->names ? hash_names_to_16 : hash_to_16)(block, numbers, count);
    if (kind == TO_32) return (block->names ? hash_names_to_32 : hash_to_32)(block, numbers, count);
    return (block->names ? hash_longer_names : hash_longer)(block, numbers, count);
}
