/* The short cut for ordinary text keys, which loops inline. */
#pragma once

#include "formats/keys/rule.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* What a key's first or last byte says of it. */
enum { BYTE_MAY_TRIM = 1, BYTE_NO_DIGEST = 2 };
extern const uint8_t key_edge_flags[256] __attribute__((visibility("hidden")));

/* This is out of line because each copy of XXH3 costs the library kilobytes. */
uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed);

enum { SHORTEST_DIGEST_TEXT = 32, LONGEST_INLINE = 128 /* XXH3 has only short code up to here */ };

ALWAYS_INLINE unsigned edge_flags(struct text key) {
    return key_edge_flags[(uint8_t)key.bytes[0]] |
           key_edge_flags[(uint8_t)key.bytes[key.length - 1]];
}

/* True if two table look-ups show that the text rule hashes this key as it is. */
ALWAYS_INLINE bool is_plain_text(struct text key) {
    if (UNLIKELY(!key.length)) return false;
    unsigned flags = edge_flags(key);
    return !UNLIKELY(flags != BYTE_NO_DIGEST) || (!flags && key.length < SHORTEST_DIGEST_TEXT);
}
