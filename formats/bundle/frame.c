#include "formats/bundle/frame.h"

static bool is_sparse(const struct layer *layer) { return table_format_of(layer->layout)->sparse; }

static size_t bitmap_size_of(const struct layer *layer, uint64_t table_size) {
    return is_sparse(layer) ? table_size / layer->bits : 0;
}

static size_t content_bound(const struct layer *layer, uint64_t table_size) {
    return SIGNATURE_SIZE + bitmap_size_of(layer, table_size) + table_size;
}

size_t frame_scratch_size(const struct layer *layer, uint64_t table_size) {
    return content_bound(layer, table_size) + PACKING_SLACK;
}

size_t frame_stored_bound(const struct layer *layer, uint64_t table_size) {
    return ZSTD_compressBound(content_bound(layer, table_size)) + 64;
}

static bool compress_piece(ZSTD_CCtx *zstd, ZSTD_outBuffer *out, const void *piece, size_t size,
                           ZSTD_EndDirective then) {
    return ZSTD_compressStream2(zstd, out, &(ZSTD_inBuffer){piece, size, 0}, then) == 0;
}

size_t frame_encode(ZSTD_CCtx *zstd, const struct layer *layer, const uint8_t *table,
                    uint64_t table_size, uint8_t *scratch, uint8_t *stored) {
    size_t bitmap_size = bitmap_size_of(layer, table_size), values_size = table_size;
    uint8_t *bitmap = mempcpy(scratch, file_signature(FILE_UNZSTDED), SIGNATURE_SIZE);
    const uint8_t *values = table;
    if (is_sparse(layer)) {
        values = bitmap + bitmap_size;
        values_size = KERNEL_PICK(slots_split)(table, bitmap_size * 8, layer->bits, bitmap,
                                               bitmap + bitmap_size);
    }

    /* Only entropy coding gains here. Matches are chance and cost more than they save, so the
     * search for them is made as weak as zstd allows. A negative level skips the entropy coding
     * too. */
    ZSTD_CCtx_reset(zstd, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, is_sparse(layer) ? 1 : -1);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, 6);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, 7);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_windowLog, 17);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setPledgedSrcSize(zstd, SIGNATURE_SIZE + bitmap_size + values_size);
    ZSTD_outBuffer out = {stored, frame_stored_bound(layer, table_size), 0};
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

xorpack_status frame_decode(ZSTD_DCtx *zstd, const struct layer *layer, const uint8_t *stored,
                            uint64_t stored_size, uint8_t *scratch, uint8_t *table,
                            uint64_t table_size) {
    size_t bitmap_size = bitmap_size_of(layer, table_size),
           before_values = SIGNATURE_SIZE + bitmap_size;
    size_t size =
        ZSTD_decompressDCtx(zstd, scratch, content_bound(layer, table_size), stored, stored_size);
    if (ZSTD_isError(size) || size < before_values || file_kind_of(scratch, size) != FILE_UNZSTDED)
        return XORPACK_ERROR_DAMAGED;
    const uint8_t *values = scratch + before_values;
    size_t values_size = size - before_values;
    if (is_sparse(layer)) {
        bool whole = KERNEL_PICK(slots_join)(scratch + SIGNATURE_SIZE, values, values_size,
                                             bitmap_size * 8, layer->bits, table);
        return whole ? XORPACK_OK : XORPACK_ERROR_DAMAGED;
    }
    if (values_size != table_size) return XORPACK_ERROR_DAMAGED;
    memcpy(table, values, table_size);
    return XORPACK_OK;
}
