#include "pipeline/spill/loader.h"

#include "shard/distinct.h"
#include "shard/table.h"

#include <math.h>

/* Where the next hash of a group goes, and where its room ends. */
struct fill {
    uint64_t *next, *end;
};

xorpack_status error_crowded_prefix(xorpack_error *error) {
    return error_set(
        error, XORPACK_ERROR_UNBUILDABLE,
        "far too many keys share one hash prefix to fit in memory, so they were "
        "probably chosen against this seed; change " SETTING("seed") ", and keep it secret");
}

void loader_init(struct loader *loader, struct budget *budget, struct buffer *scratch,
                 unsigned group_bits, size_t capacity, bool thrifty) {
    *loader = (struct loader){.group_bits = group_bits,
                              .capacity = capacity,
                              .thrifty = thrifty,
                              .scratch = scratch,
                              .room.budget = budget,
                              .bookkeeping.budget = budget,
                              .scan.buffer.budget = budget};
}

static void free_larger_rooms(struct loader *loader) {
    for (uint64_t i = 0; loader->grew && i < loader->group_count; i++)
        buffer_free(&loader->larger_rooms[i]);
    loader->group_count = 0;
    loader->grew = false;
}

void loader_free(struct loader *loader) {
    free_larger_rooms(loader);
    buffer_free(&loader->room);
    buffer_free(&loader->bookkeeping);
    buffer_free(&loader->scan.buffer);
}

/* Six standard deviations and 3% above the mean. The odd cache line keeps the groups' ends from all
 * falling in one cache set. */
size_t loader_capacity(uint64_t mean) {
    return round_up(mean + mean / 32 + 6 * (uint64_t)sqrt((double)mean) + 16, 16) + 8;
}

static xorpack_status move_to_larger_room(struct loader *loader, uint64_t number, size_t count,
                                          size_t capacity, xorpack_error *error) {
    struct group *group = &loader->groups[number];
    struct buffer larger = {.budget = loader->room.budget};
    loader->grew = true;
    if (capacity >= MAX_SHARD_KEYS - 1) return error_crowded_prefix(error);
    capacity = min_u64(capacity + capacity / 2, MAX_SHARD_KEYS - 1);
    TRY(buffer_reserve(&larger, 8 * capacity, error));
    group->hashes = memcpy(larger.bytes, group->hashes, 8 * count);
    buffer_free(&loader->larger_rooms[number]);
    loader->larger_rooms[number] = larger;
    loader->fills[number].end = group->hashes + capacity;
    return XORPACK_OK;
}

/* Drops the repeats of a full group. If that frees little, it would soon be needed again. */
__attribute__((noinline)) static xorpack_status make_room(struct loader *loader, uint64_t number,
                                                          xorpack_error *error) {
    struct group *group = &loader->groups[number];
    size_t capacity = (size_t)(loader->fills[number].end - group->hashes);
    TRY(buffer_reserve(loader->scratch, distinct_scratch_size(capacity), error));
    size_t kept = distinct_keep(group->hashes, capacity, loader->scratch->bytes);
    tally_add(&loader->dropped, tally_of(group->hashes + kept, capacity - kept));
    if (capacity - kept <= capacity / (loader->thrifty ? 64 : 8))
        TRY(move_to_larger_room(loader, number, kept, capacity, error));
    loader->fills[number].next = group->hashes + kept;
    return XORPACK_OK;
}

static xorpack_status scatter(void *context, const uint64_t *hashes, size_t count,
                              xorpack_error *error) {
    struct loader *loader = context;
    struct fill *fills = loader->fills;
    const uint64_t first_group = loader->first_group, group_count = loader->group_count;
    const unsigned shift = 63 - loader->group_bits; /* in two steps, since it may be all 64 */
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hashes[i], number = (hash >> 1 >> shift) - first_group;
        if (number >= group_count) continue;
        struct fill *fill = &fills[number];
        if (UNLIKELY(fill->next == fill->end)) TRY(make_room(loader, number, error));
        uint64_t *next = fill->next++;
        *next = hash;
        __builtin_prefetch(next + 16, 1);
    }
    return XORPACK_OK;
}

/* Where only part of a partition is wanted, a branch on each hash would be a coin toss. */
static xorpack_status filter_and_scatter(void *context, const uint64_t *hashes, size_t count,
                                         xorpack_error *error) {
    const struct loader *loader = context;
    const struct hash_range range = range_of_prefixes(
        loader->first_group, loader->first_group + loader->group_count, loader->group_bits);
    uint64_t wanted[1024];
    for (size_t i = 0; i < count;) {
        size_t kept = 0;
        for (; i < count && kept < COUNT_OF(wanted); i++) {
            wanted[kept] = hashes[i];
            kept += hashes[i] - range.first <= range.last - range.first;
        }
        TRY(scatter(context, wanted, kept, error));
    }
    return XORPACK_OK;
}

static xorpack_status lay_out_groups(struct loader *loader, uint64_t count, xorpack_error *error) {
    const size_t each = sizeof(struct group) + sizeof(struct fill) + sizeof(struct buffer);
    TRY(buffer_reserve(&loader->room, 8 * loader->capacity * count, error));
    TRY(buffer_reserve(&loader->bookkeeping, each * count, error));
    loader->fills = (void *)loader->bookkeeping.bytes;
    loader->groups = (void *)(loader->fills + count);
    loader->larger_rooms = memset(loader->groups + count, 0, count * sizeof(struct buffer));
    loader->group_count = count;
    uint64_t *room = (void *)loader->room.bytes;
    for (uint64_t i = 0; i < count; i++, room += loader->capacity) {
        loader->groups[i].hashes = room;
        loader->fills[i] = (struct fill){room, room + loader->capacity};
    }
    return XORPACK_OK;
}

xorpack_status loader_load(struct loader *loader, const struct store *store,
                           struct hash_range range, xorpack_error *error) {
    loader->first_group = hash_prefix(range.first, loader->group_bits);
    uint64_t end_group = hash_prefix(range.last, loader->group_bits) + 1;
    TRY(lay_out_groups(loader, end_group - loader->first_group, error));
    loader->scan.take = range_boundary_bits(range) <= store->bits ? scatter : filter_and_scatter;
    loader->scan.context = loader;
    TRY(store_scan(store, range, &loader->scan, error));
    for (uint64_t i = 0; i < loader->group_count; i++)
        loader->groups[i].count = (size_t)(loader->fills[i].next - loader->groups[i].hashes);
    return XORPACK_OK;
}

struct tally loader_unload(struct loader *loader) {
    struct tally tally = loader->dropped;
    for (uint64_t i = 0; i < loader->group_count; i++)
        tally_add(&tally, tally_of(loader->groups[i].hashes, loader->groups[i].count));
    loader->dropped = (struct tally){0};
    free_larger_rooms(loader);
    return tally;
}
