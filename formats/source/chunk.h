/* From one chunk of whole records to hashes. */
#pragma once

#include "formats/source/complaint.h"
#include "formats/source/reader.h"

struct chunk {
    const struct dialect *dialect;
    const char *name;
    struct text records;
    uint64_t first_line;
    bool any_return;         /* false if there is no CR to look into */
    struct saved_sums saved; /* set for saved hashes */
};

/* One thread's buffers and totals. */
struct hasher {
    struct sink sink;
    struct reader_totals totals;
    char *scratch;
    struct key_batch keys;
    struct hashed_batch hashed;
};

xorpack_status chunk_hash(struct chunk *chunk, struct hasher *hasher, xorpack_error *error);
