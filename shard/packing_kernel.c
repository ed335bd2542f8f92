#include "shard/packing.h"

ALWAYS_INLINE void pack_bytes(const uint32_t *restrict values, size_t count, size_t size,
                              uint8_t *restrict packed) {
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < size; byte++)
            packed[i * size + byte] = (uint8_t)(values[i] >> 8 * byte);
}

ALWAYS_INLINE void unpack_bytes(const uint8_t *restrict packed, size_t count, size_t size,
                                uint32_t *restrict values) {
    for (size_t i = 0; i < count; i++) {
        uint32_t value = 0;
        for (size_t byte = 0; byte < size; byte++)
            value |= (uint32_t)packed[i * size + byte] << 8 * byte;
        values[i] = value;
    }
}

/* Writes as many values at a time as fit a word beside the bits left over. */
ALWAYS_INLINE void pack_bits(const uint32_t *values, size_t count, unsigned bits, unsigned together,
                             uint8_t *packed) {
    uint64_t held = 0;
    unsigned held_bits = 0;
    for (size_t i = 0; i < count; i += together) {
        uint64_t word = 0;
        for (unsigned j = 0; j < together; j++)
            word |= (uint64_t)(i + j < count ? values[i + j] : 0) << j * bits;
        held |= word << held_bits;
        held_bits += together * bits;
        store_le(packed, held, 8);
        packed += held_bits / 8;
        held >>= held_bits & ~7u;
        held_bits %= 8;
    }
}

ALWAYS_INLINE void unpack_bits(const uint8_t *packed, size_t count, unsigned bits,
                               unsigned together, uint32_t *values) {
    size_t i = 0;
    for (; i + together <= count; i += together) {
        uint64_t word = packed_from(packed, i * bits);
        for (unsigned j = 0; j < together; j++, word >>= bits)
            values[i + j] = (uint32_t)low_bits(word, bits);
    }
    for (; i < count; i++) values[i] = (uint32_t)low_bits(packed_from(packed, i * bits), bits);
}

void KERNEL(pack)(const uint32_t *values, size_t count, unsigned bits, uint8_t *packed) {
    if (bits == 8) pack_bytes(values, count, 1, packed);
    else if (bits == 16) pack_bytes(values, count, 2, packed);
    else if (bits == 32) pack_bytes(values, count, 4, packed);
    else if (bits <= 14) pack_bits(values, count, bits, 4, packed);
    else pack_bits(values, count, bits, 1, packed);
}

void KERNEL(unpack)(const uint8_t *packed, size_t count, unsigned bits, uint32_t *values) {
    if (bits == 8) unpack_bytes(packed, count, 1, values);
    else if (bits == 16) unpack_bytes(packed, count, 2, values);
    else if (bits == 32) unpack_bytes(packed, count, 4, values);
    else if (bits <= 14) unpack_bits(packed, count, bits, 4, values);
    else unpack_bits(packed, count, bits, 1, values);
}
