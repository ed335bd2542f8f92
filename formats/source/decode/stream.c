#include "formats/source/decode/stream.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static xorpack_status decode_some(struct stream *stream, struct room *out, xorpack_error *error) {
    enum { IDLE_CALLS = 2 }; /* one call may only change the decoder's state */
    struct stream *under = stream->under;
    struct decoder *decoder = stream->decoder;
    for (int call = 0; call < IDLE_CALLS; call++) {
        struct text in = {under->buffer + under->taken, under->held - under->taken};
        if (in.length < DECODER_LEAST_INPUT) TRY(stream_peek(under, DECODER_INPUT, &in, error));
        stream->ended = !in.length && !decoder->unfinished;
        if (stream->ended) return XORPACK_OK;

        size_t offered = in.length, room = out->left;
        TRY(decoder->decode(decoder, &in, out, error));
        stream_skip(under, offered - in.length);
        if (in.length < offered || out->left < room) return XORPACK_OK;
    }
    return decoder_refuse(decoder, decoder->unfinished ? decoder->unfinished : CUT_SHORT, error);
}

static xorpack_status read_some(struct stream *stream, struct room *out, xorpack_error *error) {
    ssize_t got = TEMP_FAILURE_RETRY(read(stream->fd, out->at, out->left));
    if (got < 0) return error_from_errno(error, "read", stream->name);
    stream->ended = !got;
    room_use(out, (size_t)got);
    return XORPACK_OK;
}

/* An eager stream stops at the end of a line if nothing more is waiting. */
static xorpack_status produce(struct stream *stream, struct room *out, const char *start,
                              xorpack_error *error) {
    while (!stream->ended && out->left >= (stream->decoder ? DECODER_LEAST_ROOM : 1)) {
        if (stream->eager && out->at > start && out->at[-1] == '\n' &&
            !poll(&(struct pollfd){.fd = stream->fd, .events = POLLIN}, 1, 0))
            break;
        TRY(stream->decoder ? decode_some(stream, out, error) : read_some(stream, out, error));
    }
    return XORPACK_OK;
}

static bool grow(struct stream *stream, size_t size) {
    if (size <= stream->capacity) return true;
    char *buffer = realloc(stream->buffer, size);
    if (!buffer) return false;
    stream->buffer = buffer;
    stream->capacity = size;
    return true;
}

xorpack_status stream_peek(struct stream *stream, size_t size, struct text *ahead,
                           xorpack_error *error) {
    size_t held = stream->held - stream->taken;
    if (held < size && !stream->ended) {
        if (!grow(stream, size)) return error_no_memory(error);
        memmove(stream->buffer, stream->buffer + stream->taken, held);
        struct room room = {stream->buffer + held, size - held};
        TRY(produce(stream, &room, stream->buffer, error));
        held = size - room.left;
        stream->taken = 0;
        stream->held = held;
    }
    *ahead = (struct text){stream->buffer + stream->taken, held};
    return XORPACK_OK;
}

xorpack_status stream_read(struct stream *stream, char *into, size_t size, size_t *got,
                           xorpack_error *error) {
    size_t held = min_u64(stream->held - stream->taken, size);
    struct room room = {mempcpy(into, stream->buffer + stream->taken, held), size - held};
    stream_skip(stream, held);
    TRY(produce(stream, &room, into, error));
    *got = size - room.left;
    return XORPACK_OK;
}

xorpack_status stream_from_fd(struct stream **out, int fd, const char *name, xorpack_error *error) {
    enum { FIRST_CAPACITY = 4096 };
    struct stream *stream = malloc(sizeof *stream);
    if (!stream) return error_no_memory(error);
    *stream = (struct stream){.under = *out, .fd = fd, .name = name};
    *out = stream;
    return grow(stream, FIRST_CAPACITY) ? XORPACK_OK : error_no_memory(error);
}

xorpack_status stream_push(struct stream **stream, struct decoder *decoder, xorpack_error *error) {
    if (!decoder) return error_no_memory(error);
    (*stream)->eager = false;
    decoder->file_name = (*stream)->name;
    xorpack_status status = stream_from_fd(stream, -1, decoder->file_name, error);
    if (status) decoder->free(decoder);
    else (*stream)->decoder = decoder;
    return status;
}

bool stream_drained(const struct stream *stream) {
    while (stream->under) stream = stream->under;
    return stream->ended;
}

void stream_close(struct stream *stream) {
    while (stream) {
        struct stream *under = stream->under;
        if (stream->decoder) stream->decoder->free(stream->decoder);
        free(stream->buffer);
        free(stream);
        stream = under;
    }
}
