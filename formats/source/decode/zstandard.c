#include "formats/source/decode/zstandard.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { LARGEST_WINDOW_LOG = 31, BESIDE_WINDOW = 640 << 10 /* the context and three blocks */ };

struct zstd {
    struct decoder decoder;
    struct windows *windows;
    uint64_t reserved;
    ZSTD_DStream *context;
    bool in_frame;
};

static uint64_t magic_of(struct text bytes) {
    return bytes.length >= 4 ? load_le(bytes.bytes, 4) : 0;
}

bool starts_zstd(struct text bytes) {
    uint64_t magic = magic_of(bytes);
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

/* From the frame's header, as in RFC 8878, since libzstd has no stable call for it. 0 if this is no
 * frame of data, which the decoder then finds too. */
static uint64_t window_size(struct text frame) {
    enum { FLAGS_AT = 4, WINDOW_AT = 5, SINGLE_SEGMENT = 0x20, SMALLEST_WINDOW_LOG = 10 };
    uint64_t content = ZSTD_getFrameContentSize(frame.bytes, frame.length);
    if (magic_of(frame) != ZSTD_MAGICNUMBER || content == ZSTD_CONTENTSIZE_ERROR) return 0;
    if (frame.bytes[FLAGS_AT] & SINGLE_SEGMENT) return content;
    uint8_t descriptor = (uint8_t)frame.bytes[WINDOW_AT];
    uint64_t base = power_of_two(SMALLEST_WINDOW_LOG + descriptor / 8u);
    return min_u64(base + base / 8 * (descriptor % 8u), content);
}

static void release(struct zstd *zstd) {
    ZSTD_freeDStream(zstd->context);
    windows_release(zstd->windows, zstd->reserved);
    zstd->context = NULL;
    zstd->reserved = 0;
}

static xorpack_status make_room_for(struct zstd *zstd, struct text frame, xorpack_error *error) {
    uint64_t window = window_size(frame);
    if (window > power_of_two(LARGEST_WINDOW_LOG))
        return decoder_refuse(&zstd->decoder, "a window of more than 2 GiB", error);
    if (window + BESIDE_WINDOW <= zstd->reserved) return XORPACK_OK;
    release(zstd);
    if (!windows_reserve(zstd->windows, window + BESIDE_WINDOW))
        return error_set(error, XORPACK_ERROR_MEMORY,
                         "%s: its zstd window of %" PRIu64 " MiB does not fit the memory cap",
                         zstd->decoder.file_name, divide_up(window, 1 << 20));
    zstd->reserved = window + BESIDE_WINDOW;
    zstd->context = ZSTD_createDStream();
    if (!zstd->context) return error_no_memory(error);
    ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG);
    return XORPACK_OK;
}

static xorpack_status decode(struct decoder *decoder, struct text *in, struct room *out,
                             xorpack_error *error) {
    struct zstd *zstd = (struct zstd *)decoder;
    if (!zstd->in_frame) TRY(make_room_for(zstd, *in, error));
    ZSTD_inBuffer from = {in->bytes, in->length, 0};
    ZSTD_outBuffer to = {out->at, out->left, 0};
    size_t result = ZSTD_decompressStream(zstd->context, &to, &from);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) return error_no_memory(error);
    if (ZSTD_isError(result)) return decoder_refuse(decoder, ZSTD_getErrorName(result), error);
    *in = text_from(*in, from.pos);
    room_use(out, to.pos);
    zstd->in_frame = result != 0;
    decoder->unfinished = zstd->in_frame ? CUT_SHORT : NULL;
    return XORPACK_OK;
}

static void free_zstd(struct decoder *decoder) {
    release((struct zstd *)decoder);
    free(decoder);
}

struct decoder *zstd_decoder(struct windows *windows) {
    struct zstd *zstd = malloc(sizeof *zstd);
    if (!zstd) return NULL;
    *zstd = (struct zstd){{decode, free_zstd, "zstd", .unfinished = CUT_SHORT}, .windows = windows};
    return &zstd->decoder;
}
