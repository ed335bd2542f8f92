#include "formats/bundle/frame.h"

static size_t content_bound(uint64_t table_size, unsigned bits) {
    return SIGNATURE_SIZE + table_size / bits + table_size;
}

size_t frame_scratch_size(uint64_t table_size, unsigned bits) {
    return content_bound(table_size, bits) + PACKING_SLACK;
}

size_t frame_stored_bound(uint64_t table_size, unsigned bits) {
    return ZSTD_compressBound(content_bound(table_size, bits)) + 64;
}

static bool compress_piece(ZSTD_CCtx *zstd, ZSTD_outBuffer *out, const void *piece, size_t size,
                           ZSTD_EndDirective then) {
    return ZSTD_compressStream2(zstd, out, &(ZSTD_inBuffer){piece, size, 0}, then) == 0;
}

size_t frame_encode(ZSTD_CCtx *zstd, const uint8_t *table, uint64_t table_size, unsigned bits,
                    uint8_t *scratch, uint8_t *stored) {
    size_t bitmap_size = table_size / bits;
    uint8_t *bitmap = mempcpy(scratch, file_signature(FILE_UNZSTDED), SIGNATURE_SIZE);
    uint8_t *values = bitmap + bitmap_size;
    size_t values_size = KERNEL_PICK(slots_split)(table, bitmap_size * 8, bits, bitmap, values);

    /* Only entropy coding gains here. Matches are chance and cost more than they save, so the
     * search for them is made as weak as zstd allows. */
    ZSTD_CCtx_reset(zstd, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, 6);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, 7);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_windowLog, 17);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(zstd, SIGNATURE_SIZE + bitmap_size + values_size);
    ZSTD_outBuffer out = {stored, frame_stored_bound(table_size, bits), 0};
    if (!compress_piece(zstd, &out, scratch, SIGNATURE_SIZE + bitmap_size, ZSTD_e_flush) ||
        !compress_piece(zstd, &out, values, values_size, ZSTD_e_end))
        return 0;

    size_t least = frame_least_stored_size(table_size);
    if (out.pos >= least) return out.pos;
    store_le(stored + out.pos, SKIPPABLE_MAGIC, 4);
    store_le(stored + out.pos + 4, least - out.pos, 4);
    memset(stored + out.pos + 8, 0, least - out.pos);
    return least + 8;
}

xorpack_status frame_decode(ZSTD_DCtx *zstd, const uint8_t *stored, uint64_t stored_size,
                            unsigned bits, uint8_t *scratch, uint8_t *table, uint64_t table_size) {
    size_t bitmap_size = table_size / bits, before_values = SIGNATURE_SIZE + bitmap_size;
    size_t size =
        ZSTD_decompressDCtx(zstd, scratch, content_bound(table_size, bits), stored, stored_size);
    bool whole = !ZSTD_isError(size) && size >= before_values &&
                 file_kind_of(scratch, size) == FILE_UNZSTDED &&
                 KERNEL_PICK(slots_join)(scratch + SIGNATURE_SIZE, scratch + before_values,
                                         size - before_values, bitmap_size * 8, bits, table);
    return whole ? XORPACK_OK : XORPACK_ERROR_DAMAGED;
}
