#include "formats/source/decode/unwrap.h"

#include "formats/io/signature.h"
#include "formats/source/decode/gzip.h"
#include "formats/source/decode/unicode.h"
#include "formats/source/decode/zstandard.h"
#include "formats/source/text/names.h"

static enum compression compression_of(struct text start) {
    if (file_kind_of(start.bytes, start.length)) return COMPRESSION_NONE; /* a bundle is zstd too */
    if (text_starts(start, TEXT("\x1f\x8b"))) return COMPRESSION_GZIP;
    return starts_zstd(start) ? COMPRESSION_ZSTD : COMPRESSION_NONE;
}

bool may_be_compressed(const char *path, struct text start) {
    return compression_of_name(path) || compression_of(start);
}

xorpack_status stream_unwrap(struct stream **stream, const char *path, bool raw,
                             struct windows *windows, struct text *start, xorpack_error *error) {
    TRY(stream_peek(*stream, SIGNATURE_BYTES, start, error));
    /* A browser may decompress a download and leave its name, so the signature comes first. */
    bool cut_in_signature = start->length < 4 && !text_holds(*start, TEXT("\n"));
    enum compression next = raw || cut_in_signature ? compression_of_name(path) : COMPRESSION_NONE;
    if (!next && !raw) next = compression_of(*start);

    bool has_window = false;
    for (int decoders = 0; next; decoders++) {
        if (decoders == MOST_DECODERS - 1 || (next == COMPRESSION_ZSTD && has_window))
            return error_set(error, BAD_INPUT,
                             "%s is compressed several times over; decompress it first",
                             (*stream)->name);
        has_window |= next == COMPRESSION_ZSTD;
        TRY(stream_push(stream, next == COMPRESSION_ZSTD ? zstd_decoder(windows) : gzip_decoder(),
                        error));
        TRY(stream_peek(*stream, SIGNATURE_BYTES, start, error));
        next = raw ? COMPRESSION_NONE : compression_of(*start);
    }
    const char *encoding = raw ? NULL : marked_encoding(*start);
    if (!encoding) return XORPACK_OK;
    TRY(stream_push(stream, unicode_decoder(encoding), error));
    return stream_peek(*stream, SIGNATURE_BYTES, start, error);
}
