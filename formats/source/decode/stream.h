/* Bytes in order: from a descriptor, or decoded from the stream underneath. */
#pragma once

#include "formats/source/decode/decoder.h"

enum { DECODER_INPUT = 64 << 10 }; /* what a stream holds for the decoder above it */

struct stream {
    struct stream *under;
    struct decoder *decoder;
    int fd;
    const char *name;
    bool eager;   /* hand over what has arrived instead of waiting for more */
    bool ended;   /* nothing follows what is held */
    char *buffer; /* what was peeked at and is not yet taken */
    size_t taken, held, capacity;
};

xorpack_status stream_from_fd(struct stream **out, int fd, const char *name, xorpack_error *error);

/* Puts a stream with this decoder on top of *stream. It frees the decoder on failure, and takes
 * NULL for one that could not be made. */
xorpack_status stream_push(struct stream **stream, struct decoder *decoder, xorpack_error *error);

/* Closes the streams underneath too, but not the descriptor. */
void stream_close(struct stream *stream);

/* Shows the next bytes without taking them: about `size` or more, unless the stream ends or is
 * eager. */
xorpack_status stream_peek(struct stream *stream, size_t size, struct text *ahead,
                           xorpack_error *error);

/* Takes bytes that were shown. */
static inline void stream_skip(struct stream *stream, size_t size) { stream->taken += size; }

/* Takes about `size` bytes and no more, unless the stream ends or is eager. */
xorpack_status stream_read(struct stream *stream, char *into, size_t size, size_t *got,
                           xorpack_error *error);

static inline bool stream_exhausted(const struct stream *stream) {
    return stream->ended && stream->taken == stream->held;
}

/* Whether the descriptor itself was read to its end. */
bool stream_drained(const struct stream *stream);
