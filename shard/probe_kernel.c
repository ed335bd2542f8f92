/* Probes in three steps: find the slots in vector code, prefetch them, and read them later. */
#include "shard/probe.h"

enum { GROUP = 64, CACHED_TABLE_BYTES = 2 << 20 };

struct group {
    uint64_t places[3][GROUP], fingerprints[GROUP];
};

/* Turns slots into what read_group wants: bytes for a table of whole bytes, and otherwise bits. */
static void locate_group(struct filter filter, uint64_t units_a_slot, const uint64_t *hashes,
                         size_t count, struct group *restrict group) {
    struct shard shards[GROUP];
    for (size_t i = 0; i < count; i++) shards[i] = *filter_shard(&filter, hashes[i]);
    for (size_t i = 0; i < count; i++) {
        struct edge edge = shard_edge(&shards[i], hashes[i]);
        for (int j = 0; j < 3; j++)
            group->places[j][i] = (shards[i].first_slot + edge.slot[j]) * units_a_slot;
        group->fingerprints[i] = fingerprint_of(filter.fingerprinter, hashes[i]);
    }
}

/* `size` is the bytes to read, so that a read crosses no more cache lines than it must. */
ALWAYS_INLINE void read_group(const uint8_t *table, unsigned bits, size_t size, bool whole_bytes,
                              const struct group *group, size_t count, bool *restrict matches) {
    for (size_t i = 0; i < count; i++) {
        uint64_t sum = group->fingerprints[i];
        for (int j = 0; j < 3; j++) {
            uint64_t place = group->places[j][i];
            sum ^= whole_bytes ? load_le(table + place, size)
                               : load_le(table + place / 8, size) >> place % 8;
        }
        matches[i] = !(whole_bytes ? sum : low_bits(sum, bits));
        __asm__(""); /* gathers are no faster than these loads, and their code is large */
    }
}

size_t KERNEL(probe_many)(const struct filter *filter, const uint64_t *hashes, size_t count,
                          bool *matches) {
    const struct shard *last = filter_shard(filter, UINT64_MAX);
    const uint8_t *table = filter->table;
    const unsigned bits = filter->fingerprinter.bits, to_bytes = bits == 8 || bits == 16 ? 0 : 3;
    const bool cached = (last->first_slot + shard_slots(last)) * bits / 8 <= CACHED_TABLE_BYTES;
    /* How far a read may reach past its first byte, and so into a second cache line. */
    const size_t straddles = bits >= 8 && bits == power_of_two(log2_up(bits)) ? 0
                             : bits <= 25                                     ? 3
                                                                              : 7;
    struct group groups[2], *ahead = &groups[0], *behind = &groups[1];
    size_t found = 0, behind_count = 0;
    for (size_t first = 0; first < count || behind_count;) {
        size_t ahead_count = min_u64(GROUP, count - first);
        locate_group(*filter, to_bytes ? bits : bits / 8, hashes + first, ahead_count, ahead);
        for (size_t i = 0; !cached && i < ahead_count; i++)
            for (int j = 0; j < 3; j++) {
                const uint8_t *first_byte = table + (ahead->places[j][i] >> to_bytes);
                __builtin_prefetch(first_byte);
                if (straddles) __builtin_prefetch(first_byte + straddles);
            }

        bool *out = matches + first - behind_count;
        if (bits == 8) read_group(table, 8, 1, true, behind, behind_count, out);
        else if (bits == 16) read_group(table, 16, 2, true, behind, behind_count, out);
        else if (bits <= 25 || bits == 32)
            read_group(table, bits, 4, false, behind, behind_count, out);
        else read_group(table, bits, 8, false, behind, behind_count, out);
        struct group *spare = behind;
        behind = ahead, ahead = spare;
        behind_count = ahead_count;
        first += ahead_count;
    }
    size_t i = 0;
    for (; i + 8 <= count; i += 8) found += load_le(matches + i, 8) * 0x0101010101010101 >> 56;
    for (; i < count; i++) found += matches[i];
    return found;
}
