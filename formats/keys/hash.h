/* Hashing, with short cuts for the keys that their rule leaves as they are. */
#pragma once

#include "formats/keys/address.h"
#include "formats/keys/name.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* This is out of line because each copy of XXH3 costs the library kilobytes. */
uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed);

/* Its callers are flattened, which leaves only XXH3's few instructions for 16 bytes. */
ALWAYS_INLINE uint64_t hash_address(ip_address address, uint64_t seed) {
    uint8_t bytes[ADDRESS_BYTES];
    address_store(bytes, address);
    return XXH3_64bits_withSeed(bytes, sizeof bytes, seed);
}

enum { SHORTEST_DIGEST_TEXT = 32, LONGEST_INLINE = 128 /* XXH3 has only short code up to here */ };

/* By a key's edge flags, the length below which its rule cannot change it. */
struct plain_limits {
    size_t below[4];
};

/* For the rules that hash text. */
static inline struct plain_limits plain_limits_for(xorpack_key_type type) {
    const size_t any = SIZE_MAX;
    if (type == XORPACK_KEYS_EXACT) return (struct plain_limits){{any, any, any, any}};
    if (type == XORPACK_KEYS_NOCASE) return (struct plain_limits){{0}};
    return (struct plain_limits){{[0] = SHORTEST_DIGEST_TEXT, [BYTE_NO_DIGEST] = any}};
}

/* A key is plain if its rule hashes it as it is. Two table look-ups show that of most. */
ALWAYS_INLINE bool is_plain_by_edges(const struct plain_limits *limits, struct text key) {
    return !UNLIKELY(!key.length || key.length >= limits->below[edge_flags(key)]);
}

/* This finds nearly all of them. */
ALWAYS_INLINE bool is_plain(const struct plain_limits *limits, struct text key) {
    return is_plain_by_edges(limits, key) ||
           (key.length && !(edge_flags(key) & BYTE_MAY_TRIM) && !has_upper(key));
}

/* XXH3 branches on the length, and keys of mixed lengths make that a coin toss. So a batch is taken
 * class by class. */
enum length_class { TO_16, TO_32, TO_64, LONGER };

struct plain_block {
    const char *const *keys;
    const size_t *lengths;
    uint64_t *hashes;
    uint64_t seed;
    struct plain_limits limits;
    bool names; /* plain is what the domain rule leaves as it is, whatever the limits */
};

/* Given the numbers of keys of one class, hashes the plain ones and moves the rest to the front.
 * Returns how many those are. */
KERNEL_DECLARE(size_t, hash_plain, const struct plain_block *block, enum length_class kind,
               uint32_t *numbers, size_t count);

/* The same for addresses with nothing around them. */
KERNEL_DECLARE(size_t, hash_plain_addresses, const struct plain_block *block, uint32_t *numbers,
               size_t count);
