/* One open file, cut into chunks of whole records.
 *
 * A plain file's chunks are read side by side. Then, in turn, each thread puts before its chunk the
 * unfinished record that the last one left, and leaves its own. Other files are read in turn too.
 */
#pragma once

#include "formats/io/turn.h"
#include "formats/source/chunk.h"

struct chunker {
    const struct input_file *file;
    struct shown name;
    struct turn turn;
    _Atomic bool positioned; /* chunks can be read ahead of their turn */
    _Atomic bool finished;
    /* Set in the first turn: */
    int fd;
    struct stream *stream;
    struct dialect dialect;
    struct stat status;
    uint64_t begin, end;
    size_t chunk_size;
    /* Changed in each turn: */
    char *carry;
    size_t carry_size;
    uint64_t next_line, bytes_read;
};

/* A thread's buffer has MAX_LINE bytes for the carry, then room for a chunk and its padding. */
enum { CHUNK_BUFFER_SIZE = 2 * MAX_LINE + TEXT_PADDING + 1 };

void chunker_init(struct chunker *chunker, const struct input_file *file);
void chunker_close(struct chunker *chunker);

/* Tickets count from 0, and each must be used. The chunk is empty once the file is finished. Adds
 * the bytes that were read from disk to *progress. */
xorpack_status chunker_read(struct chunker *chunker, uint64_t ticket,
                            const struct reader_options *options, char *buffer, struct chunk *chunk,
                            _Atomic uint64_t *progress, xorpack_error *error);

/* Opens the file and finds its dialect. chunker_read does this by itself. */
xorpack_status chunker_open(struct chunker *chunker, const struct reader_options *options,
                            char *buffer, xorpack_error *error);
