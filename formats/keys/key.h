/* What all the rules share: their names, their verdicts, and a key as text. */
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

/* Without surrounding white space, no-break spaces and byte-order marks. */
struct text text_trim(struct text text);

/* The 256 values of a table, from a macro of one byte. */
#define FOR_4_BYTES(of, c) of(c), of((c) + 1), of((c) + 2), of((c) + 3)
#define FOR_16_BYTES(of, c)                                                                        \
    FOR_4_BYTES(of, c), FOR_4_BYTES(of, (c) + 4), FOR_4_BYTES(of, (c) + 8),                        \
        FOR_4_BYTES(of, (c) + 12)
#define FOR_64_BYTES(of, c)                                                                        \
    FOR_16_BYTES(of, c), FOR_16_BYTES(of, (c) + 16), FOR_16_BYTES(of, (c) + 32),                   \
        FOR_16_BYTES(of, (c) + 48)
#define FOR_EVERY_BYTE(of)                                                                         \
    FOR_64_BYTES(of, 0), FOR_64_BYTES(of, 64), FOR_64_BYTES(of, 128), FOR_64_BYTES(of, 192)

/* What a key's first or last byte says of it. */
enum { BYTE_MAY_TRIM = 1, BYTE_NO_DIGEST = 2 };
extern const uint8_t key_edge_flags[256] __attribute__((visibility("hidden")));

ALWAYS_INLINE unsigned edge_flags(struct text key) {
    return key_edge_flags[(uint8_t)key.bytes[0]] |
           key_edge_flags[(uint8_t)key.bytes[key.length - 1]];
}

static inline bool key_type_is_text(xorpack_key_type type) { return type < XORPACK_KEYS_HEX; }

/* Whether a list may hold wildcards or ranges. */
static inline bool key_type_covers(xorpack_key_type type) {
    return type == XORPACK_KEYS_DOMAIN || type == XORPACK_KEYS_IP;
}
