#include "pipeline/unit.h"

#include "shard/distinct.h"
#include "shard/table.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A leaf that grows needs more room for peeling too. */
enum { BYTES_PER_EXTRA_HASH = 48 };

struct cursor {
    uint64_t *next, *end;
};

size_t leaf_capacity(uint64_t mean) {
    /* The odd cache lines keep the leaves' ends from all falling in one cache set. */
    return round_up(mean + mean / 32 + 6 * (uint64_t)sqrt((double)mean) + 16, 16) + 8;
}

static bool has_own_room(const struct side *side, const struct leaf *leaf) {
    return (uintptr_t)leaf->hashes - (uintptr_t)side->room.bytes >= side->room.capacity;
}

/* A thread keeps what it borrowed, since its scratch memory stays as large. */
static bool borrow(struct loader *loader, size_t hashes) {
    loader->borrowed += (int64_t)(hashes * BYTES_PER_EXTRA_HASH);
    int64_t more = loader->borrowed - loader->most_borrowed;
    if (more <= 0) return true;
    loader->most_borrowed = loader->borrowed;
    return atomic_fetch_sub(loader->spare_memory, more) >= more;
}

/* Drops the duplicates of a full leaf, and moves it to more room if that was not enough. */
static void make_room(struct loader *loader, uint64_t number) {
    struct side *side = loader->side;
    struct leaf *leaf = (struct leaf *)side->leaves.bytes + number;
    struct cursor *cursor = (struct cursor *)side->cursors.bytes + number;
    size_t capacity = (size_t)(cursor->end - leaf->hashes), kept = 0;
    if (!loader->overflowed)
        kept = distinct_keep(leaf->hashes, capacity,
                             buffer_room(&loader->scratch, distinct_scratch_size(capacity)));
    tally_add(&side->dropped, tally_of(leaf->hashes + kept, capacity - kept));
    if (kept > capacity - capacity / 8) {
        size_t larger = min_u64(capacity + capacity / 2, MAX_SHARD_KEYS - 1);
        if (larger > capacity && borrow(loader, larger - capacity)) {
            uint64_t *hashes = memcpy(allocate(larger, 8), leaf->hashes, 8 * kept);
            if (has_own_room(side, leaf)) free(leaf->hashes);
            leaf->hashes = hashes;
            cursor->end = hashes + larger;
        } else loader->overflowed = true, kept = 0;
    }
    cursor->next = leaf->hashes + kept;
}

static void scatter(void *context, const uint64_t *hashes, size_t count) {
    struct loader *loader = context;
    struct cursor *cursors = (struct cursor *)loader->side->cursors.bytes;
    const uint64_t first_leaf = loader->unit.first_leaf, leaf_count = loader->unit.leaf_count;
    const unsigned shift = 63 - loader->leaf_bits;
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hashes[i], number = (hash >> 1 >> shift) - first_leaf;
        if (number >= leaf_count) continue;
        struct cursor *cursor = &cursors[number];
        if (UNLIKELY(cursor->next == cursor->end)) make_room(loader, number);
        uint64_t *next = cursor->next++;
        *next = hash;
        __builtin_prefetch(next + 16, 1);
    }
}

/* Where a bucket is shared with other units, a branch on each hash would be a coin toss. */
static void scatter_ours(void *context, const uint64_t *hashes, size_t count) {
    const struct loader *loader = context;
    struct range range =
        range_of_prefixes(loader->unit.first_leaf,
                          loader->unit.first_leaf + loader->unit.leaf_count, loader->leaf_bits);
    uint64_t ours[1024];
    for (size_t i = 0; i < count;) {
        size_t kept = 0;
        for (; i < count && kept < COUNT_OF(ours); i++) {
            ours[kept] = hashes[i];
            kept += hashes[i] - range.first <= range.last - range.first;
        }
        scatter(context, ours, kept);
    }
}

void loader_fill(struct loader *loader, unsigned side_number, const struct store *store,
                 size_t capacity) {
    struct side *side = loader->side = &loader->sides[side_number];
    struct unit *unit = &loader->unit;
    uint64_t *room = buffer_room(&side->room, 8 * capacity * unit->leaf_count + 256);
    struct leaf *leaves = unit->leaves[side_number] =
        buffer_room(&side->leaves, unit->leaf_count * sizeof *leaves);
    struct cursor *cursors = buffer_room(&side->cursors, unit->leaf_count * sizeof *cursors);
    for (uint64_t i = 0; i < unit->leaf_count; i++, room += capacity) {
        leaves[i].hashes = room;
        cursors[i] = (struct cursor){room, room + capacity};
    }

    struct range range =
        range_of_prefixes(unit->first_leaf, unit->first_leaf + unit->leaf_count, loader->leaf_bits);
    bool whole_buckets = !((range.first | ~range.last) << store->bits);
    loader->scan.take = whole_buckets ? scatter : scatter_ours;
    loader->scan.context = loader;
    for (uint64_t bucket = hash_prefix(range.first, store->bits);
         bucket <= hash_prefix(range.last, store->bits); bucket++)
        store_scan(store, bucket, &loader->scan);
    for (uint64_t i = 0; i < unit->leaf_count; i++)
        leaves[i].count = (size_t)(cursors[i].next - leaves[i].hashes);
    unit->scratch = &loader->scratch;
}

struct tally loader_release(struct loader *loader, unsigned side_number) {
    struct side *side = &loader->sides[side_number];
    struct tally tally = side->dropped;
    for (uint64_t i = 0; i < loader->unit.leaf_count; i++) {
        struct leaf *leaf = &loader->unit.leaves[side_number][i];
        tally_add(&tally, tally_of(leaf->hashes, leaf->count));
        if (has_own_room(side, leaf)) free(leaf->hashes);
    }
    side->dropped = (struct tally){0};
    loader->borrowed = 0;
    return tally;
}

void loader_free(struct loader *loader) {
    for (struct side *side = loader->sides; side < loader->sides + 2; side++) {
        buffer_free(&side->room);
        buffer_free(&side->leaves);
        buffer_free(&side->cursors);
    }
    buffer_free(&loader->scratch);
    buffer_free(&loader->unit.written);
    buffer_free(&loader->scan.buffer);
}
