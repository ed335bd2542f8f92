/* Asking a ribbon about hashes. `bits` is always the filter's own, and may be a constant. */
#pragma once

#include "shard/cpu/simd.h"
#include "shard/ribbon/ribbon.h"

struct ribbon_probe {
    const uint8_t *bands;
    uint64_t coefficients;
    uint32_t fingerprint, group, slots;
};

ALWAYS_INLINE const uint8_t *ribbon_bounds_of(const struct filter *filter, unsigned bits,
                                              uint64_t hash) {
    return filter->table + filter_shard(filter, hash)->offset +
           ribbon_bucket(hash, bits) * sizeof(uint16_t);
}

ALWAYS_INLINE struct ribbon_probe ribbon_locate(const struct filter *filter, unsigned bits,
                                                uint64_t hash) {
    const struct shard *shard = filter_shard(filter, hash);
    const struct fingerprinter fingerprinter = {filter->fingerprinter.multiplier, bits};
    const uint8_t *bounds = ribbon_bounds_of(filter, bits, hash);
    uint32_t first = (uint32_t)load_le(bounds, 2), end = (uint32_t)load_le(bounds + 2, 2);
    uint32_t start =
        first + ribbon_distance(ribbon_fraction(fingerprinter, shard->seed, hash), end - first);
    /* Bounds are table bytes, which may be unchecked. */
    start = start < shard->last_start ? start : shard->last_start;
    return (struct ribbon_probe){filter->table + shard->offset + ribbon_bounds_size(bits),
                                 ribbon_coefficients(shard->seed, hash),
                                 (uint32_t)fingerprint_of(fingerprinter, hash), start / GROUP_SLOTS,
                                 (uint32_t)ribbon_slots(shard)};
}

/* The first byte that a probe reads of the band that starts at bit `first`. */
ALWAYS_INLINE const uint8_t *ribbon_band_of(const struct ribbon_probe *probe, unsigned bits,
                                            unsigned first) {
    return probe->bands + ribbon_group_offset(probe->slots, bits, first, probe->group);
}

ALWAYS_INLINE bool ribbon_band_matches(const struct ribbon_probe *probe, unsigned bits,
                                       unsigned first) {
    const uint8_t *band = ribbon_band_of(probe, bits, first);
    uint32_t wanted = probe->fingerprint >> first;
    unsigned band_bits = ribbon_band_bits(bits, first);
    if (band_bits == BAND_BITS)
        return (uint8_t)simd_column_parities(band, BAND_BITS, probe->coefficients) ==
               (uint8_t)wanted;
    if (band_bits == 1)
        return (uint32_t)__builtin_parityll(load_le(band, 8) & probe->coefficients) == wanted;
    return !low_bits(simd_column_parities(band, band_bits, probe->coefficients) ^ wanted,
                     band_bits);
}

/* The bands from the one that starts at bit `first`. Out of line, as few strangers get here. */
__attribute__((noinline, unused)) static bool ribbon_bands_match(const struct ribbon_probe *probe,
                                                                 unsigned bits, unsigned first) {
    for (; first < bits; first += BAND_BITS)
        if (!ribbon_band_matches(probe, bits, first)) return false;
    return true;
}

ALWAYS_INLINE bool ribbon_first_band_matches(const struct ribbon_probe *probe, unsigned bits) {
    if (bits >= BAND_BITS) return ribbon_band_matches(probe, BAND_BITS, 0);
    struct ribbon_probe copy = *probe; /* so that the probe itself can stay in registers */
    return ribbon_bands_match(&copy, bits, 0);
}

ALWAYS_INLINE bool ribbon_matches(const struct filter *filter, unsigned bits, uint64_t hash) {
    struct ribbon_probe probe = ribbon_locate(filter, bits, hash);
    bool matches = ribbon_first_band_matches(&probe, bits);
    if (bits <= BAND_BITS || !matches) return matches;
    struct ribbon_probe copy = probe;
    return ribbon_bands_match(&copy, bits, BAND_BITS);
}

KERNEL_DECLARE(size_t, ribbon_probe_many, const struct filter *filter, const uint64_t *hashes,
               size_t count, bool *matches);
