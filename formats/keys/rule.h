/* Key rules: from what a user wrote to a 64-bit hash. The builder and the library share them. */
#pragma once

#include "formats/query/xorpack.h"
#include "shard/shard.h"

enum { MAX_DIGEST = 128, UUID_BYTES = 16, KEY_TYPES = XORPACK_KEYS_SERIAL + 1 };
extern const char *const key_type_names[KEY_TYPES];

struct key_rule {
    xorpack_key_type type;
    unsigned digest_length; /* bytes under hex; 0 otherwise, and while no key has set it */
    uint64_t seed;
};

enum key_verdict {
    KEY_OK,
    KEY_BLANK,
    KEY_MALFORMED,
    KEY_WRONG_LENGTH,
    KEY_OUT_OF_RANGE, /* a number of more than 64 bits, or a serial of more than MAX_DIGEST bytes */
    KEY_INEXACT,      /* written as a float, and too large for one to hold exactly */
    KEY_WIDE,         /* a wildcard or a range, which is not one key: see cover.h */
};

struct text {
    const char *bytes;
    size_t length;
};

static inline struct text text_of(const char *string) {
    return (struct text){string, string ? strlen(string) : 0};
}

/* A key as its rule understands it. */
struct key_form {
    struct text text; /* under the text rules and domain, and in lower case if `fold` */
    bool fold;
    uint64_t number;            /* under int */
    uint8_t digest[MAX_DIGEST]; /* under hex, uuid, ip and serial: text.length bytes */
};

/* Without surrounding white space, no-break spaces and byte-order marks. */
struct text text_trim(struct text text);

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

static inline bool key_type_is_text(xorpack_key_type type) { return type < XORPACK_KEYS_HEX; }

/* Whether a list may hold wildcards or ranges. */
static inline bool key_type_covers(xorpack_key_type type) {
    return type == XORPACK_KEYS_DOMAIN || type == XORPACK_KEYS_IP;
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
