#include "formats/keys/hash.h"
#include "shard/simd.h"

enum { BLOCK = 512 };

/* XXH3 branches on the length, and keys of mixed lengths make that a coin toss. So they are taken
 * class by class: up to 16 bytes, 32, 64, and more. */
static void order_by_length(const size_t *lengths, size_t count, uint32_t *order) {
    uint8_t classes[BLOCK];
    uint32_t numbers[BLOCK], *end = order;
    for (uint32_t i = 0; i < count; i++) {
        classes[i] = (uint8_t)((lengths[i] > 16) + (lengths[i] > 32) + (lengths[i] > 64));
        numbers[i] = i;
    }
    for (uint8_t class = 0; end < order + count; class ++)
        end = simd_select(end, numbers, classes, class, count);
}

__attribute__((flatten)) size_t
KERNEL(key_hash_many)(const struct key_rule *rule, const char *const *keys, const size_t *lengths,
                      size_t count, uint64_t *restrict hashes, bool *restrict rejected) {
    const bool usual = rule->type == XORPACK_KEYS_TEXT && !rule->seed;
    size_t rejects = 0;
    memset(rejected, 0, count);
    for (size_t first = 0; first < count; first += BLOCK) {
        uint32_t order[BLOCK + LANES];
        size_t some = min_u64(BLOCK, count - first);
        order_by_length(lengths + first, some, order);
        for (const uint32_t *next = order; next < order + some; next++) {
            size_t i = first + *next;
            struct text key = {keys[i], lengths[i]};
            if (usual && key.length <= LONGEST_INLINE && is_plain_text(key))
                hashes[i] = XXH3_64bits(key.bytes, key.length);
            else if (key_hash(rule, key, &hashes[i])) hashes[i] = 0, rejected[i] = true, rejects++;
        }
    }
    return rejects;
}

size_t KERNEL(key_hash_numbers)(const struct key_rule *rule, const uint64_t *numbers, size_t count,
                                uint64_t *hashes, bool *rejected) {
    size_t rejects = 0;
    const struct number_hasher hasher = number_hasher_for(rule->seed);
    memset(rejected, 0, count);
    if (rule->type == XORPACK_KEYS_INT)
        for (size_t i = 0; i < count; i++) hashes[i] = number_hash(&hasher, numbers[i]);
    else
        for (size_t i = 0; i < count; i++)
            if (key_hash_number(rule, numbers[i], &hashes[i]))
                hashes[i] = 0, rejected[i] = true, rejects++;
    return rejects;
}
