#include "formats/keys/hash.h"

ALWAYS_INLINE size_t hash_all(xorpack_key_type type, struct key_rule rule, const char *const *keys,
                              const size_t *lengths, size_t count, uint64_t *restrict hashes,
                              bool *restrict rejected) {
    size_t rejects = 0;
    for (size_t i = 0; i < count; i++)
        if (hash_key(type, type == XORPACK_KEYS_TEXT, &rule, (struct text){keys[i], lengths[i]},
                     &hashes[i]))
            hashes[i] = 0, rejected[i] = true, rejects++;
    return rejects;
}

size_t KERNEL(key_hash_many)(const struct key_rule *rule, const char *const *keys,
                             const size_t *lengths, size_t count, uint64_t *hashes,
                             bool *rejected) {
    memset(rejected, 0, count);
    if (rule->type == XORPACK_KEYS_TEXT)
        return hash_all(XORPACK_KEYS_TEXT, *rule, keys, lengths, count, hashes, rejected);
    return hash_all(rule->type, *rule, keys, lengths, count, hashes, rejected);
}

size_t KERNEL(key_hash_numbers)(const struct key_rule *rule, const uint64_t *numbers, size_t count,
                                uint64_t *hashes, bool *rejected) {
    size_t rejects = 0;
    uint64_t salt = number_salt(rule->seed);
    memset(rejected, 0, count);
    if (rule->type == XORPACK_KEYS_INT)
        for (size_t i = 0; i < count; i++) hashes[i] = number_hash(salt, numbers[i]);
    else
        for (size_t i = 0; i < count; i++)
            if (key_hash_number(rule, numbers[i], &hashes[i]))
                hashes[i] = 0, rejected[i] = true, rejects++;
    return rejects;
}
