/* A file of saved hashes: a header, then the distinct hashes in ascending order. */
#pragma once

#include "formats/io/checksum.h"
#include "formats/io/error.h"
#include "formats/keys/rule.h"

enum { SAVED_HEADER_SIZE = 72 }; /* at most */

/* Both sums can be taken in any order. The second notices changes that cancel in the first. */
struct saved_sums {
    struct tally tally;
    uint64_t scrambled;
};

struct saved_header {
    struct key_rule rule;
    struct saved_sums sums;
    uint64_t depths; /* of a covering rule */
};

/* Where the hashes start. */
size_t saved_header_size(const struct key_rule *rule);

void saved_sums_add(struct saved_sums *sums, const uint64_t *hashes, size_t count);
void saved_sums_merge(struct saved_sums *sums, struct saved_sums more);

/* Writes saved_header_size bytes. */
void saved_header_encode(const struct saved_header *header, uint8_t bytes[SAVED_HEADER_SIZE]);
xorpack_status saved_header_decode(struct saved_header *header, struct text head, const char *name,
                                   xorpack_error *error);
