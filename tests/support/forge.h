/* Files that no builder would write, for the damage tests and the fuzzer. */
#pragma once

#include "formats/bundle/frame.h"

struct forged {
    uint8_t *bytes; /* the caller frees them */
    size_t size;
};

/* A valid file of this shape, with tiny shards and noise for tables. Counts, sums, shards and
 * frames are filled in here, and its allow table is freed. */
struct forged forge_file(struct index shape, uint64_t seed);

/* Makes every checksum right that can be found, so that only the checks behind them can refuse. */
void forge_checksums(uint8_t *bytes, size_t size);
