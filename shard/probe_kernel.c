/* Probes in three steps: find the slots in vector code, prefetch them, and read them a while later.
 */
#include "shard/probe.h"

enum { GROUP = 64, CACHED_TABLE_BYTES = 2 << 20 };

struct group {
    uint64_t slots[3][GROUP], fingerprints[GROUP];
};

ALWAYS_INLINE void locate(struct filter filter, const uint64_t *hashes, size_t count,
                          struct group *restrict group) {
    struct shard shards[GROUP];
    for (size_t i = 0; i < count; i++) shards[i] = *filter_shard(&filter, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        struct edge edge = shard_edge(&shards[i], hashes[i]);
        for (int j = 0; j < 3; j++) group->slots[j][i] = shards[i].first_slot + edge.slot[j];
        group->fingerprints[i] = fingerprint_of(filter.fingerprinter, hashes[i]);
    }
}

ALWAYS_INLINE size_t probe_groups(struct filter filter, unsigned bits, const uint64_t *hashes,
                                  size_t count, bool *restrict matches) {
    const struct shard *last = filter_shard(&filter, UINT64_MAX);
    bool cached = (last->first_slot + shard_slots(last)) * bits / 8 <= CACHED_TABLE_BYTES;
    struct group groups[2], *ahead = &groups[0], *behind = &groups[1];
    size_t found = 0, behind_count = 0;
    for (size_t first = 0; first < count || behind_count;) {
        size_t ahead_count = min_u64(GROUP, count - first);
        locate(filter, hashes + first, ahead_count, ahead);
        for (size_t i = 0; !cached && i < ahead_count; i++)
            for (int j = 0; j < 3; j++)
                __builtin_prefetch(filter.table + ahead->slots[j][i] * bits / 8);
        for (size_t i = 0; i < behind_count; i++) {
            uint64_t sum = behind->fingerprints[i];
            for (int j = 0; j < 3; j++) sum ^= filter_slot(filter.table, behind->slots[j][i], bits);
            matches[first - behind_count + i] = !low_bits(sum, bits);
        }
        struct group *spare = behind;
        behind = ahead, ahead = spare;
        behind_count = ahead_count;
        first += ahead_count;
    }
    for (size_t i = 0; i < count; i++) found += ((const uint8_t *)matches)[i];
    return found;
}

size_t KERNEL(probe_many)(const struct filter *filter, const uint64_t *hashes, size_t count,
                          bool *matches) {
    unsigned bits = filter->fingerprinter.bits;
    return bits == 8 ? probe_groups(*filter, 8, hashes, count, matches)
                     : probe_groups(*filter, bits, hashes, count, matches);
}
