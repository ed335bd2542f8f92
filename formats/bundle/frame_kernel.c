#include "formats/bundle/frame.h"
#include "shard/cpu/simd.h"

/* Each block's values start on a byte. */
enum { BLOCK_SLOTS = 4096 };

size_t KERNEL(slots_split)(const uint8_t *table, uint64_t slots, unsigned bits, uint8_t *bitmap,
                           uint8_t *values) {
    size_t size = 0;
    for (uint64_t first = 0; first < slots; first += BLOCK_SLOTS) {
        uint32_t all[BLOCK_SLOTS + LANES], kept[BLOCK_SLOTS + LANES], *end = kept;
        size_t count = min_u64(BLOCK_SLOTS, slots - first);
        uint8_t marks[BLOCK_SLOTS / 8];
        KERNEL(unpack)(table + first / 8 * bits, count, bits, all);
        memset(all + count, 0, LANES * sizeof *all);
        for (size_t i = 0; i < count; i += LANES) {
            uint32_t mask = simd_nonzero(all + i);
            store_le(marks + i / 8, mask, LANES / 8);
            end = simd_compress(end, all + i, mask);
        }
        memcpy(bitmap + first / 8, marks, count / 8);
        KERNEL(pack)(kept, (size_t)(end - kept), bits, values + size);
        size += packed_size((size_t)(end - kept), bits);
    }
    return size;
}

bool KERNEL(slots_join)(const uint8_t *bitmap, const uint8_t *values, size_t values_size,
                        uint64_t slots, unsigned bits, uint8_t *table) {
    for (uint64_t first = 0; first < slots; first += BLOCK_SLOTS) {
        uint32_t all[BLOCK_SLOTS], kept[BLOCK_SLOTS + LANES];
        size_t count = min_u64(BLOCK_SLOTS, slots - first), kept_count = 0;
        uint8_t marks[BLOCK_SLOTS / 8] = {0};
        memcpy(marks, bitmap + first / 8, count / 8);
        for (size_t i = 0; i < sizeof marks; i += 8)
            kept_count += (size_t)__builtin_popcountll(load_le(marks + i, 8));
        size_t size = packed_size(kept_count, bits);
        if (size > values_size) return false;
        KERNEL(unpack)(values, kept_count, bits, kept);
        values += size;
        values_size -= size;

        const uint32_t *next = kept;
        for (size_t i = 0; i < count; i += LANES)
            next = simd_expand(all + i, next, (uint32_t)load_le(marks + i / 8, LANES / 8));
        KERNEL(pack)(all, count, bits, table + first / 8 * bits);
    }
    return !values_size;
}
