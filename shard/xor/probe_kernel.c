/* Probes in three steps: find the slots in vector code, prefetch them, and read them later.
 *
 * Memory gives its best when requests come at an even pace. So keys are located a few at a time,
 * and each key's prefetches are followed by the reads of the key LAG places before it.
 */
#include "shard/xor/edges.h"
#include "shard/xor/probe.h"

enum { RING = 64, STEP = 16, LAG = 32 };

/* The last RING keys. A place is in bytes for a table of whole bytes, and otherwise in bits. */
struct ring {
    uint64_t places[3][RING], fingerprints[RING];
};

/* How a slot is read: in as few bytes as will do, so as to cross no more cache lines than it must.
 */
struct slot_access {
    const uint8_t *table;
    unsigned bits;
    size_t size;
    bool whole_bytes;
};

ALWAYS_INLINE void ring_put(struct ring *ring, size_t at, struct edges edges, wide_u64 offsets,
                            uint64_t units_a_slot) {
    for (int j = 0; j < 3; j++)
        simd_store(&ring->places[j][at],
                   offsets + simd_scale(edges.slot[j], (wide_u64){0} + units_a_slot));
    simd_store(&ring->fingerprints[at], edges.fingerprint);
}

/* Fills the ring from `at`, short of its end. */
static void locate(const struct filter *filter, uint64_t units_a_slot, const uint64_t *hashes,
                   size_t count, struct ring *restrict ring, size_t at) {
    const struct fingerprinter fingerprinter = filter->fingerprinter;
    if (!filter->shard_mask) {
        wide_u64 word = (wide_u64){0} + shard_word(filter->shards);
        wide_u64 offset = (wide_u64){0} + filter->shards->offset * units_a_slot;
        for (size_t i = 0; i < count; i += WIDE_LANES)
            ring_put(ring, at + i, edges_of(word, fingerprinter, simd_load(hashes + i, count - i)),
                     offset, units_a_slot);
        return;
    }
    uint64_t words[RING], offsets[RING];
    for (size_t i = 0; i < count; i++) {
        const struct shard *shard = filter_shard(filter, hashes[i]);
        words[i] = shard_word(shard);
        offsets[i] = shard->offset * units_a_slot;
        __asm__(""); /* gathers are no faster than these loads */
    }
    for (size_t i = 0; i < count; i += WIDE_LANES)
        ring_put(ring, at + i,
                 edges_of(simd_load(words + i, count - i), fingerprinter,
                          simd_load(hashes + i, count - i)),
                 simd_load(offsets + i, count - i), units_a_slot);
}

ALWAYS_INLINE void prefetch_one(struct slot_access access, const struct ring *ring, size_t at) {
    bool may_straddle = !access.whole_bytes && access.bits != 32;
    for (int j = 0; j < 3; j++) {
        const uint8_t *first = access.table + ring->places[j][at] / (access.whole_bytes ? 1 : 8);
        __builtin_prefetch(first);
        if (may_straddle) __builtin_prefetch(first + access.size - 1);
    }
}

ALWAYS_INLINE bool read_one(struct slot_access access, const struct ring *ring, size_t at) {
    uint64_t sum = ring->fingerprints[at];
    for (int j = 0; j < 3; j++) {
        uint64_t place = ring->places[j][at];
        sum ^= access.whole_bytes ? load_le(access.table + place, access.size)
                                  : load_le(access.table + place / 8, access.size) >> place % 8;
    }
    __asm__(""); /* gathers are no faster than these loads, and their code is large */
    return !(access.whole_bytes ? sum : low_bits(sum, access.bits));
}

ALWAYS_INLINE void probe_all(const struct filter *filter, struct slot_access access,
                             const uint64_t *hashes, size_t count, bool *restrict matches) {
    const uint64_t units_a_slot = access.whole_bytes ? access.size : access.bits;
    const size_t step = filter->cached ? RING : STEP;
    struct ring ring;
    size_t answered = 0;
    for (size_t first = 0; first < count; first += step) {
        size_t some = min_u64(step, count - first), at = first % RING;
        locate(filter, units_a_slot, hashes + first, some, &ring, at);
        if (filter->cached) {
            for (size_t i = 0; i < some; i++) matches[answered++] = read_one(access, &ring, i);
            continue;
        }
#pragma GCC unroll 1
        for (size_t i = 0; i < some; i++) {
            prefetch_one(access, &ring, at + i);
            if (first < LAG) continue;
            matches[answered] = read_one(access, &ring, answered % RING);
            answered++;
        }
    }
#pragma GCC unroll 1
    for (; answered < count; answered++)
        matches[answered] = read_one(access, &ring, answered % RING);
}

size_t KERNEL(xor_probe_many)(const struct filter *filter, const uint64_t *hashes, size_t count,
                              bool *matches) {
    const uint8_t *table = filter->table;
    const unsigned bits = filter->fingerprinter.bits;
    if (bits == 8) {
        probe_all(filter, (struct slot_access){table, 8, 1, true}, hashes, count, matches);
    } else if (bits == 16) {
        probe_all(filter, (struct slot_access){table, 16, 2, true}, hashes, count, matches);
    } else if (bits <= 25 || bits == 32) {
        probe_all(filter, (struct slot_access){table, bits, 4, false}, hashes, count, matches);
    } else {
        probe_all(filter, (struct slot_access){table, bits, 8, false}, hashes, count, matches);
    }
    return count_true(matches, count);
}
