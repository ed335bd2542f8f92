#include "formats/keys/hash.h"
#include "shard/simd.h"

enum { BLOCK = 512 };

struct block {
    const char *const *keys;
    const size_t *lengths;
    uint64_t *hashes;
    size_t count;
    uint32_t numbers[BLOCK];
    uint8_t classes[BLOCK];
};

/* XXH3 branches on the length, and keys of mixed lengths make that a coin toss. So they are taken
 * class by class: up to 16 bytes, 32, 64, and more. */
enum { TO_16, TO_32, TO_64, LONGER };

static void classify(struct block *restrict block) {
    const size_t *lengths = block->lengths;
    for (uint32_t i = 0, count = (uint32_t)block->count; i < count; i++) {
        uint8_t length = (uint8_t)min_u64(lengths[i], 255);
        block->classes[i] = (uint8_t)((length > 16) + (length > 32) + (length > 64));
        block->numbers[i] = i;
    }
}

/* Hashes the plain keys of a class whose lengths have these bounds, and moves the rest to the
 * front. */
ALWAYS_INLINE uint32_t *hash_plain(const struct block *block, uint32_t *first, const uint32_t *end,
                                   size_t shortest, size_t longest) {
    const char *const *keys = block->keys;
    const size_t *lengths = block->lengths;
    uint64_t *restrict hashes = block->hashes;
    uint32_t *rest = first;
    for (; first < end; first++) {
        uint32_t i = *first;
        struct text key = {keys[i], lengths[i]};
        if (key.length < shortest || key.length > longest) __builtin_unreachable();
        if (UNLIKELY(key.length > LONGEST_INLINE || !is_plain_text(key))) *rest++ = i;
        else hashes[i] = XXH3_64bits(key.bytes, key.length);
    }
    return rest;
}

__attribute__((flatten)) size_t
KERNEL(key_hash_many)(const struct key_rule *rule, const char *const *keys, const size_t *lengths,
                      size_t count, uint64_t *restrict hashes, bool *restrict rejected) {
    const bool usual = rule->type == XORPACK_KEYS_TEXT && !rule->seed;
    struct block block;
    size_t rejects = 0;
    memset(rejected, 0, count);
    for (size_t first = 0; first < count; first += BLOCK) {
        block.keys = keys + first, block.lengths = lengths + first, block.hashes = hashes + first;
        block.count = min_u64(BLOCK, count - first);
        classify(&block);
        for (size_t class = TO_16, left = block.count; left; class ++) {
            uint32_t chosen[BLOCK + LANES], *end = simd_select(chosen, block.numbers, block.classes,
                                                               (uint8_t) class, block.count);
            left -= (size_t)(end - chosen);
            if (usual && class == TO_16) end = hash_plain(&block, chosen, end, 0, 16);
            else if (usual && class == TO_32) end = hash_plain(&block, chosen, end, 17, 32);
            else if (usual) end = hash_plain(&block, chosen, end, 33, SIZE_MAX);
            for (const uint32_t *next = chosen; next < end; next++) {
                size_t i = first + *next;
                if (key_hash(rule, (struct text){keys[i], lengths[i]}, &hashes[i]))
                    hashes[i] = 0, rejected[i] = true, rejects++;
            }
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
