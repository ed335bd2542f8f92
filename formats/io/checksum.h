/* What proves that bytes and sets arrived whole. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* XXH3-64 with seed 0. */
uint64_t checksum(const void *bytes, size_t size);

/* XXH3-128 with seed 0, most significant byte first. */
struct content_id {
    uint8_t bytes[16];
};
struct content_id content_id_of(const void *bytes, size_t size);

/* Writes 2 * size lower-case digits and a NUL. */
void hex_encode(char *text, const void *bytes, size_t size);

/* The count and sum of some hashes. It follows keys from reader to writer, in any order. */
struct tally {
    uint64_t count, sum;
};

struct tally tally_of(const uint64_t *hashes, size_t count);

static inline void tally_add(struct tally *total, struct tally more) {
    total->count += more.count;
    total->sum += more.sum;
}

static inline bool tally_equal(struct tally a, struct tally b) {
    return a.count == b.count && a.sum == b.sum;
}
