#include "formats/source/stream.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd_errors.h>

/* iconv writes whole characters, so a read may fall short of its size by less than this. */
enum { LONGEST_CHARACTER = 4, DECODER_INPUT = 128 << 10 };

struct room {
    char *at;
    size_t left;
};

static xorpack_status broken(const struct stream *stream, const char *cause, xorpack_error *error) {
    static const char *const names[] = {"", "gzip", "zstd", "UTF-16", "UTF-32"};
    return error_set(error, BAD_INPUT, "%s: bad %s data (%s); fetch or export the file again",
                     stream->name, names[stream->codec], cause);
}

static xorpack_status decode_gzip(struct stream *stream, struct text *in, struct room *out,
                                  xorpack_error *error) {
    z_stream *gzip = &stream->gzip;
    gzip->next_in = (Bytef *)in->bytes, gzip->avail_in = (uInt)in->length;
    gzip->next_out = (Bytef *)out->at, gzip->avail_out = (uInt)out->left;
    int result = inflate(gzip, Z_NO_FLUSH);
    in->length = gzip->avail_in;
    *out = (struct room){(char *)gzip->next_out, gzip->avail_out};
    stream->mid_unit = result != Z_STREAM_END;
    if (result == Z_STREAM_END) inflateReset(gzip); /* another member may follow */
    else if (result == Z_MEM_ERROR) return error_no_memory(error);
    else if (result != Z_OK && result != Z_BUF_ERROR)
        return broken(stream, gzip->msg ? gzip->msg : "damaged", error);
    return XORPACK_OK;
}

static xorpack_status decode_zstd(struct stream *stream, struct text *in, struct room *out,
                                  xorpack_error *error) {
    ZSTD_inBuffer from = {in->bytes, in->length, 0};
    ZSTD_outBuffer to = {out->at, out->left, 0};
    size_t result = ZSTD_decompressStream(stream->zstd, &to, &from);
    in->length -= from.pos;
    out->at += to.pos, out->left -= to.pos;
    stream->mid_unit = result != 0;
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) return error_no_memory(error);
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
        return error_set(
            error, BAD_INPUT,
            "%s: its zstd window does not fit the memory cap; raise --memory, or pipe it "
            "through 'zstd -dc --long=31'",
            stream->name);
    return ZSTD_isError(result) ? broken(stream, ZSTD_getErrorName(result), error) : XORPACK_OK;
}

static xorpack_status decode_text(struct stream *stream, struct text *in, struct room *out,
                                  xorpack_error *error) {
    size_t result =
        iconv(stream->converter, (char **)&in->bytes, &in->length, &out->at, &out->left);
    stream->mid_unit = in->length > 0;
    return result == (size_t)-1 && errno == EILSEQ ? broken(stream, "an invalid character", error)
                                                   : XORPACK_OK;
}

static xorpack_status decode_some(struct stream *stream, struct room *out, xorpack_error *error) {
    struct stream *under = stream->under;
    struct text in = {under->buffer + under->taken, under->held - under->taken};
    if (in.length < LONGEST_CHARACTER) TRY(stream_peek(under, DECODER_INPUT, &in, error));
    if (!in.length && !stream->mid_unit) return stream->ended = true, XORPACK_OK;

    size_t offered = in.length, room = out->left;
    if (stream->codec == CODEC_GZIP) TRY(decode_gzip(stream, &in, out, error));
    else if (stream->codec == CODEC_ZSTD) TRY(decode_zstd(stream, &in, out, error));
    else TRY(decode_text(stream, &in, out, error));
    under->taken += offered - in.length;
    bool stuck = in.length == offered && out->left == room;
    return stuck ? broken(stream, "cut short", error) : XORPACK_OK;
}

static xorpack_status read_some(struct stream *stream, struct room *out, xorpack_error *error) {
    ssize_t got = TEMP_FAILURE_RETRY(read(stream->fd, out->at, out->left));
    if (got < 0) return error_from_errno(error, "read", stream->name);
    stream->ended = !got;
    out->at += got, out->left -= (size_t)got;
    return XORPACK_OK;
}

/* An eager stream stops at the end of a line if nothing more is waiting. */
static xorpack_status produce(struct stream *stream, struct room *out, const char *start,
                              xorpack_error *error) {
    while (!stream->ended && out->left >= (stream->codec >= CODEC_UTF16 ? LONGEST_CHARACTER : 1)) {
        if (stream->eager && out->at > start && out->at[-1] == '\n' &&
            !poll(&(struct pollfd){.fd = stream->fd, .events = POLLIN}, 1, 0))
            break;
        TRY(stream->under ? decode_some(stream, out, error) : read_some(stream, out, error));
    }
    return XORPACK_OK;
}

xorpack_status stream_peek(struct stream *stream, size_t size, struct text *ahead,
                           xorpack_error *error) {
    size_t held = stream->held - stream->taken;
    if (held < size) {
        memmove(stream->buffer, stream->buffer + stream->taken, held);
        struct room room = {stream->buffer + held, size - held};
        TRY(produce(stream, &room, stream->buffer, error));
        stream->taken = 0;
        stream->held = held = (size_t)(room.at - stream->buffer);
    }
    *ahead = (struct text){stream->buffer + stream->taken, held};
    return XORPACK_OK;
}

xorpack_status stream_read(struct stream *stream, char *into, size_t size, size_t *got,
                           xorpack_error *error) {
    size_t held = min_u64(stream->held - stream->taken, size);
    struct room room = {mempcpy(into, stream->buffer + stream->taken, held), size - held};
    stream->taken += held;
    TRY(produce(stream, &room, into, error));
    *got = size - room.left;
    return XORPACK_OK;
}

xorpack_status stream_from_fd(struct stream **out, int fd, const char *name, xorpack_error *error) {
    struct stream *stream = malloc(sizeof *stream + STREAM_LOOKAHEAD);
    if (!stream) return error_no_memory(error);
    *stream =
        (struct stream){.under = *out, .fd = fd, .name = name, .buffer = (char *)(stream + 1)};
    *out = stream;
    return XORPACK_OK;
}

xorpack_status stream_push(struct stream **stream, enum codec codec, int window_log,
                           xorpack_error *error) {
    (*stream)->eager = false;
    TRY(stream_from_fd(stream, -1, (*stream)->name, error));
    struct stream *top = *stream;
    top->mid_unit = codec == CODEC_GZIP || codec == CODEC_ZSTD; /* there is at least one */
    if (codec == CODEC_GZIP) {
        if (inflateInit2(&top->gzip, MAX_WBITS + 16) != Z_OK) return error_no_memory(error);
    } else if (codec == CODEC_ZSTD) {
        top->zstd = ZSTD_createDStream();
        if (!top->zstd) return error_no_memory(error);
        ZSTD_DCtx_setParameter(top->zstd, ZSTD_d_windowLogMax, window_log);
    } else {
        top->converter = iconv_open("UTF-8", codec == CODEC_UTF16 ? "UTF-16" : "UTF-32");
        if ((intptr_t)top->converter == -1)
            return error_set(error, XORPACK_ERROR_IO, "cannot convert %s to UTF-8: %m", top->name);
    }
    top->codec = codec;
    return XORPACK_OK;
}

void stream_close(struct stream *stream) {
    while (stream) {
        struct stream *under = stream->under;
        if (stream->codec == CODEC_GZIP) inflateEnd(&stream->gzip);
        if (stream->codec == CODEC_ZSTD) ZSTD_freeDStream(stream->zstd);
        if (stream->codec >= CODEC_UTF16) iconv_close(stream->converter);
        free(stream);
        stream = under;
    }
}
