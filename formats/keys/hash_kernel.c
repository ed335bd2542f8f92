#include "formats/keys/hash.h"
#include "formats/keys/rule.h"
#include "shard/cpu/simd.h"

enum { BLOCK = 512 };

static void classify(const size_t *lengths, uint32_t count, uint32_t *restrict numbers,
                     uint8_t *restrict classes) {
    for (uint32_t i = 0; i < count; i++) {
        uint8_t length = (uint8_t)min_u64(lengths[i], 255);
        classes[i] = (uint8_t)((length > 16) + (length > 32) + (length > 64));
        numbers[i] = i;
    }
}

/* Returns 1, to be counted. */
static size_t reject(uint64_t *hash, bool *rejected) {
    *hash = 0;
    *rejected = true;
    return 1;
}

size_t KERNEL(key_hash_many)(const struct key_rule *rule, const char *const *keys,
                             const size_t *lengths, size_t count, uint64_t *restrict hashes,
                             bool *restrict rejected) {
    size_t rejects = 0;
    memset(rejected, 0, count);
    for (size_t first = 0; first < count; first += BLOCK) {
        const struct plain_block block = {keys + first,
                                          lengths + first,
                                          hashes + first,
                                          rule->seed,
                                          plain_limits_for(rule->type),
                                          rule->type == XORPACK_KEYS_DOMAIN};
        uint32_t some = (uint32_t)min_u64(BLOCK, count - first), numbers[BLOCK];
        uint8_t classes[BLOCK];
        classify(block.lengths, some, numbers, classes);
        for (uint32_t kind = TO_16, left = some; left; kind++) {
            uint32_t chosen[BLOCK + LANES];
            size_t rest =
                (size_t)(simd_select(chosen, numbers, classes, (uint8_t)kind, some) - chosen);
            left -= (uint32_t)rest;
            if (key_type_is_text(rule->type) || block.names)
                rest = SCALAR_PICK(hash_plain)(&block, kind, chosen, rest);
            else if (rule->type == XORPACK_KEYS_IP)
                rest = SCALAR_PICK(hash_plain_addresses)(&block, chosen, rest);
            for (const uint32_t *next = chosen; next < chosen + rest; next++) {
                size_t i = first + *next;
                if (key_hash(rule, (struct text){keys[i], lengths[i]}, &hashes[i]))
                    rejects += reject(&hashes[i], &rejected[i]);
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
                rejects += reject(&hashes[i], &rejected[i]);
    return rejects;
}
