/* What the plain reader's two halves share. Neither shares anything with the library. */
#pragma once

#define XXH_INLINE_ALL
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <xxhash.h>

typedef struct {
    uint8_t *at;
    size_t size;
} bytes;

/* What a file says of its keys. */
typedef struct {
    uint64_t rule, digest_length, seed, depths;
    bytes allowed;
} key_header;

static inline uint64_t number(const uint8_t *at, size_t size) {
    uint64_t value = 0;
    while (size--) value = value << 8 | at[size];
    return value;
}

static inline uint64_t scramble(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* Returns "maybe", "no" or "rejected", and may overwrite the key. */
const char *answer_key(const key_header *header, bytes key, bool (*answer_hash)(uint64_t));
