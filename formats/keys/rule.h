/* Key rules: from what a user wrote to a 64-bit hash. The builder and the library share them. */
#pragma once

#include "formats/keys/key.h"

/* A key as its rule understands it. */
struct key_form {
    struct text text; /* under the text rules and domain, and in lower case if `fold` */
    bool fold;
    uint64_t number;            /* under int */
    uint8_t digest[MAX_DIGEST]; /* under hex, uuid, ip and serial: text.length bytes */
};

enum key_verdict key_understand(const struct key_rule *rule, struct text key,
                                struct key_form *form);
enum key_verdict key_hash(const struct key_rule *rule, struct text key, uint64_t *hash);
enum key_verdict key_hash_number(const struct key_rule *rule, uint64_t number, uint64_t *hash);

/* Whether the rule takes both, and as the same key. It compares the keys, not their hashes. */
bool key_equal(const struct key_rule *rule, struct text a, struct text b);

/* These fill hashes[i] or set rejected[i], and return how many were rejected. They are the fast
 * path for plain names and addresses too, and reject wildcards and ranges. */
KERNEL_DECLARE(size_t, key_hash_many, const struct key_rule *rule, const char *const *keys,
               const size_t *lengths, size_t count, uint64_t *hashes, bool *rejected);
KERNEL_DECLARE(size_t, key_hash_numbers, const struct key_rule *rule, const uint64_t *numbers,
               size_t count, uint64_t *hashes, bool *rejected);

/* The int rule's hash is a bijection, so no two numbers collide. A multiply carries each bit
 * upward, and a byte swap brings the top back down in one instruction. */
struct number_hasher {
    uint64_t salt, multipliers[3];
};

static inline struct number_hasher number_hasher_for(uint64_t seed) {
    /* The hash 0 has the fingerprint 0, which sparse tables often match. The offset keeps it from
     * the number 0 under any seed that a person would pick. */
    return (struct number_hasher){scramble(seed + 0x9e3779b97f4a7c15),
                                  {0xbf58476d1ce4e5b9, 0x94d049bb133111eb, 0xd6e8feb86659fd93}};
}

static inline uint64_t number_hash(const struct number_hasher *hasher, uint64_t number) {
    number = __builtin_bswap64((number ^ hasher->salt) * hasher->multipliers[0]);
    return __builtin_bswap64(number * hasher->multipliers[1]) * hasher->multipliers[2];
}

static inline uint64_t number_hash_seeded(uint64_t seed, uint64_t number) {
    struct number_hasher hasher = number_hasher_for(seed);
    return number_hash(&hasher, number);
}

/* A covering query makes several probes, and each adds to its rate. */
static inline unsigned key_default_bits(xorpack_key_type type) {
    return key_type_covers(type) ? 16 : 8;
}

/* Whether a binary digest is hashed as it is. */
static inline bool key_rule_takes_digest(const struct key_rule *rule, size_t length) {
    if (rule->type == XORPACK_KEYS_UUID) return length == UUID_BYTES;
    return rule->type == XORPACK_KEYS_HEX && length && length == rule->digest_length;
}

/* An empty hex set has no digest length, so no length is wrong for it. */
static inline bool key_acceptable(const struct key_rule *rule, enum key_verdict verdict) {
    return verdict == KEY_OK || (verdict == KEY_WRONG_LENGTH && !rule->digest_length);
}
