/* The one frame codec. An eighth to a fifth of a sparse table's slots are zero and the rest are
 * noise, so its frame is a bitmap of the slots that are not zero, which compresses, and then their
 * values. Any other table is all noise, and goes into its frame as it is. */
#pragma once

#include "formats/bundle/index.h"

#include <zstd.h>

/* Scratch bytes that either direction needs, and the most that encoding can write. */
size_t frame_scratch_size(const struct layer *layer, uint64_t table_size);
size_t frame_stored_bound(const struct layer *layer, uint64_t table_size);

/* Returns the stored size, or 0 if zstd ran out of memory. Tables are followed by PACKING_SLACK. */
size_t frame_encode(ZSTD_CCtx *zstd, const struct layer *layer, const uint8_t *table,
                    uint64_t table_size, uint8_t *scratch, uint8_t *stored);
xorpack_status frame_decode(ZSTD_DCtx *zstd, const struct layer *layer, const uint8_t *stored,
                            uint64_t stored_size, uint8_t *scratch, uint8_t *table,
                            uint64_t table_size);

/* Returns the size of the values. */
KERNEL_DECLARE(size_t, slots_split, const uint8_t *table, uint64_t slots, unsigned bits,
               uint8_t *bitmap, uint8_t *values);

/* Returns false unless the bitmap calls for exactly the values given. */
KERNEL_DECLARE(bool, slots_join, const uint8_t *bitmap, const uint8_t *values, size_t values_size,
               uint64_t slots, unsigned bits, uint8_t *table);
