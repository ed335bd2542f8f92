/* One open file, cut into chunks of whole records.
 *
 * A plain file's chunks are read side by side. Then, in turn, each thread puts before its chunk the
 * unfinished record that the last one left, and leaves its own. Other files are read in turn too.
 */
#pragma once

#include "formats/io/turn.h"
#include "formats/source/chunk.h"

/* Of a file's records, those that start in this range of its bytes. A file that can only be read
 * from its start belongs wholly to the range that has byte 0. */
struct byte_range {
    uint64_t begin, end;
};

struct chunker {
    struct opened_file file;
    struct byte_range share;
    struct turn turn;
    _Atomic bool positioned; /* chunks can be read ahead of their turn */
    _Atomic bool finished;
    /* Set in the first turn: */
    struct byte_range records;
    size_t chunk_size;
    /* Changed in each turn: */
    char *carry;
    size_t carry_size;
    uint64_t next_line, bytes_read;
    bool at_first_record;
    bool drained; /* the descriptor was read to its end */
};

/* A thread's buffer has MAX_LINE bytes for the carry, then room for a chunk and its padding. */
enum {
    LARGEST_CHUNK = 512 << 10,
    CHUNK_BUFFER_SIZE = MAX_LINE + LARGEST_CHUNK + TEXT_PADDING + 64
};

/* The most that a chunker holds, without a decompression window. */
enum { CHUNKER_MEMORY = MAX_LINE + LARGEST_HEAD + MOST_DECODERS * (DECODER_INPUT + (96 << 10)) };

/* What one thread brings to its turn. */
struct chunk_request {
    uint64_t ticket; /* they count from 0, and each must be used */
    struct reading_rules *rules;
    char *buffer;
    struct skipped *skipped;    /* gets the lines above the records */
    _Atomic uint64_t *progress; /* gets the bytes that were read from disk */
};

/* Before the first call, the caller sets `share` and its part of `file`, and zeroes the rest. */
xorpack_status chunker_read(struct chunker *chunker, const struct chunk_request *request,
                            struct chunk *chunk, xorpack_error *error);
void chunker_close(struct chunker *chunker);
