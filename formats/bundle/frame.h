/* The one frame codec. An eighth to a fifth of a table's slots are zero and the rest are noise, so
 * a frame is a bitmap of the slots that are not zero, which compresses, and then their values. */
#pragma once

#include "formats/bundle/index.h"

#include <zstd.h>

/* Scratch bytes that either direction needs, and the most that encoding can write. */
size_t frame_scratch_size(uint64_t table_size, unsigned bits);
size_t frame_stored_bound(uint64_t table_size, unsigned bits);

/* Returns the stored size, or 0 if zstd ran out of memory. Tables are followed by PACKING_SLACK. */
size_t frame_encode(ZSTD_CCtx *zstd, const uint8_t *table, uint64_t table_size, unsigned bits,
                    uint8_t *scratch, uint8_t *stored);
xorpack_status frame_decode(ZSTD_DCtx *zstd, const uint8_t *stored, uint64_t stored_size,
                            unsigned bits, uint8_t *scratch, uint8_t *table, uint64_t table_size);

/* Returns the size of the values. */
KERNEL_DECLARE(size_t, slots_split, const uint8_t *table, uint64_t slots, unsigned bits,
               uint8_t *bitmap, uint8_t *values);

/* Returns false unless the bitmap calls for exactly the values given. */
KERNEL_DECLARE(bool, slots_join, const uint8_t *bitmap, const uint8_t *values, size_t values_size,
               uint64_t slots, unsigned bits, uint8_t *table);
