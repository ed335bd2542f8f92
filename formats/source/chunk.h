/* From one chunk of whole records to the sink. */
#pragma once

#include "formats/source/hasher.h"
#include "formats/source/opening.h"

struct chunk {
    const struct opened_file *file; /* NULL if the file had ended */
    struct text records;            /* TEXT_PADDING zeros follow */
    uint64_t first_line;
    struct survey survey;
    bool opens_file, ends_file;
};

/* What one thread needs for that, and what it has counted. */
struct chunk_reader {
    struct reading_rules *rules;
    struct hasher hasher;
    struct skipped skipped;
    struct saved_sums saved; /* of the latest chunk */
    /* For the chunk at hand: */
    const struct chunk *chunk;
    const char *counted_to; /* lines were counted up to here, which is on `counted_line` */
    uint64_t counted_line;
    struct splitter splitter;
    struct key_batch batch;
    char scratch[SCRATCH_SIZE];
};

xorpack_status chunk_read(struct chunk_reader *reader, const struct chunk *chunk,
                          xorpack_error *error);
