#include "shard/distinct.h"

#include "shard/shard.h"

#include <stdlib.h>

/* A run is compared through a table of places in it, with 0 for none: zero is an ordinary hash. The
 * table is sparse because each collision is a mispredicted branch; a large one would miss the cache
 * instead, so it is denser and prefetched. */
struct places {
    uint32_t *table;
    unsigned bits;
};

static unsigned table_bits(size_t count) {
    return (unsigned)max_u64(min_u64(log2_up(count + 1) + 3, 17), log2_up(count + 1) + 1);
}

size_t distinct_scratch_size(size_t count) {
    return max_u64(sizeof(uint32_t) << table_bits(count), (count + 2) * 16);
}

static struct places places_clear(void *scratch, size_t count) {
    return (struct places){memset(scratch, 0, sizeof(uint32_t) << table_bits(count)),
                           table_bits(count)};
}

static size_t home_of(struct places places, uint64_t hash) {
    return ((hash ^ hash >> 32) * 0xd6e8feb86659fd93) >> (64 - places.bits);
}

#define SHARED UINT32_C(0x80000000) /* marks the place of an unwanted hash that was met again */

/* Places up to `earlier_count` are in `earlier`, whose hashes are in the table already. */
ALWAYS_INLINE size_t keep_new(struct places places, const uint64_t *earlier, size_t earlier_count,
                              uint64_t *hashes, size_t count, struct overlap *overlap) {
    size_t kept = 0, mask = power_of_two(places.bits) - 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hashes[i];
        size_t at = home_of(places, hash), place;
        if (places.bits > 17 && i + 32 < count)
            __builtin_prefetch(&places.table[home_of(places, hashes[i + 32])]);
        for (; (place = places.table[at] & ~SHARED); at = (at + 1) & mask)
            if (hash ==
                (place <= earlier_count ? earlier[place - 1] : hashes[place - 1 - earlier_count]))
                break;
        if (!place) {
            hashes[i] = hashes[kept];
            hashes[kept++] = hash;
            places.table[at] = (uint32_t)(earlier_count + kept);
        } else if (places.table[at] <= earlier_count) {
            places.table[at] |= SHARED;
            overlap->count++;
            overlap->sum += hash;
        }
    }
    return kept;
}

size_t distinct_keep(uint64_t *hashes, size_t count, void *scratch) {
    return keep_new(places_clear(scratch, count), hashes, 0, hashes, count, &(struct overlap){0});
}

struct overlap distinct_subtract(uint64_t *hashes, size_t *count, uint64_t *unwanted,
                                 size_t *unwanted_count, void *scratch) {
    struct places places = places_clear(scratch, *count + *unwanted_count);
    struct overlap overlap = {0};
    *unwanted_count = keep_new(places, unwanted, 0, unwanted, *unwanted_count, &overlap);
    *count = keep_new(places, unwanted, *unwanted_count, hashes, *count, &overlap);
    return overlap;
}

int compare_hashes(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static inline void order_pair(uint64_t *low, uint64_t *high) {
    uint64_t a = *low, b = *high;
    *low = min_u64(a, b);
    *high = max_u64(a, b);
}

/* For hashes that are each near their place. The three largest so far are held back in registers,
 * in order, so one that is up to three places late finds its own without a branch. */
static void sort_nearly_sorted(const uint64_t *from, size_t count, uint64_t *to) {
    uint64_t low = 0, middle = 0, high = 0;
    for (size_t i = 0; i < count + 3; i++) {
        uint64_t least = low, next = i < count ? from[i] : UINT64_MAX;
        order_pair(&high, &next);
        order_pair(&middle, &high);
        order_pair(&least, &middle);
        low = middle;
        middle = high;
        high = next;
        if (i < 3) continue; /* the zeros that they started as */
        size_t at = i - 3;
        for (; UNLIKELY(at && to[at - 1] > least); at--) to[at] = to[at - 1];
        to[at] = least;
    }
}

/* Hashes are uniform, so one counting pass leaves each about a step from its place. */
void distinct_sort(const uint64_t *hashes, size_t count, unsigned prefix_bits, void *scratch,
                   uint64_t *sorted) {
    if (!count) return;
    const unsigned bits = log2_up(count + 1), shift = 64 - bits;
    uint64_t *spread = scratch;
    uint32_t *next = memset(spread + count, 0, power_of_two(bits) * sizeof *next), crowd = 0;
    for (size_t i = 0; i < count; i++) next[hashes[i] << prefix_bits >> shift]++;
    for (uint32_t bin = 0, used = 0; bin < power_of_two(bits); bin++) {
        uint32_t size = next[bin];
        next[bin] = used;
        used += size;
        crowd |= size;
    }
    if (crowd >= 64) { /* chosen hashes must not make this quadratic */
        qsort(memcpy(sorted, hashes, count * sizeof *hashes), count, sizeof *hashes,
              compare_hashes);
        return;
    }
    for (size_t i = 0; i < count; i++)
        spread[next[hashes[i] << prefix_bits >> shift]++] = hashes[i];
    sort_nearly_sorted(spread, count, sorted);
}
