/* Bytes in order: from a descriptor, or decoded from the stream underneath. */
#pragma once

#include "formats/source/input.h"

#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

enum codec { CODEC_NONE, CODEC_GZIP, CODEC_ZSTD, CODEC_UTF16, CODEC_UTF32 };
enum { STREAM_LOOKAHEAD = 256 << 10 };

struct stream {
    enum codec codec;
    struct stream *under;
    int fd;
    const char *name;
    bool eager;    /* hand over what has arrived instead of waiting for more */
    bool ended;    /* nothing follows what is held */
    bool mid_unit; /* inside a member or frame, where the input must not end */
    char *buffer;  /* what was peeked at and is not yet taken */
    size_t taken, held;
    z_stream gzip;
    ZSTD_DStream *zstd;
    iconv_t converter;
};

xorpack_status stream_from_fd(struct stream **out, int fd, const char *name, xorpack_error *error);

/* Puts a decoder on top of *stream. A zstd window may take up to 2^window_log bytes. */
xorpack_status stream_push(struct stream **stream, enum codec codec, int window_log,
                           xorpack_error *error);

/* Closes the streams underneath too, but not the descriptor. */
void stream_close(struct stream *stream);

/* Shows the next bytes without taking them: at least `size`, unless the stream ends or is eager. */
xorpack_status stream_peek(struct stream *stream, size_t size, struct text *ahead,
                           xorpack_error *error);

/* Takes `size` bytes, unless the stream ends or is eager. */
xorpack_status stream_read(struct stream *stream, char *into, size_t size, size_t *got,
                           xorpack_error *error);

static inline bool stream_exhausted(const struct stream *stream) {
    return stream->ended && stream->taken == stream->held;
}
