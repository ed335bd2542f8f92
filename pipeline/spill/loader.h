/* Loads hashes from a store's partitions into groups, in bounded memory however often one repeats.
 */
#pragma once

#include "pipeline/spill/store.h"

/* The hashes that share a prefix. Equal ones may remain. */
struct group {
    uint64_t *hashes;
    size_t count;
};

/* One thread's groups from one store. It starts zeroed, and then gets loader_init. */
struct loader {
    unsigned group_bits;
    size_t capacity; /* of each group, until it outgrows that */
    bool thrifty;    /* spend time to put off growing */
    bool grew;       /* some group has had more distinct hashes than `capacity` allows for */
    struct buffer *scratch;
    struct group *groups;
    uint64_t first_group, group_count;
    struct tally dropped; /* repeats that made way */
    struct buffer room, bookkeeping;
    struct fill *fills;
    struct buffer *larger_rooms; /* for each group, once it has outgrown its place in `room` */
    struct scan scan;
};

void loader_init(struct loader *loader, struct budget *budget, struct buffer *scratch,
                 unsigned group_bits, size_t capacity, bool thrifty);
void loader_free(struct loader *loader);

/* Room for a group that holds `mean` hashes on average. */
size_t loader_capacity(uint64_t mean);

/* Fills `groups`. The range is whole groups. */
xorpack_status loader_load(struct loader *loader, const struct store *store,
                           struct hash_range range, xorpack_error *error);

/* Lets go of the groups, and returns the tally of all that was loaded. */
struct tally loader_unload(struct loader *loader);

/* For a group that no memory could hold, or that no table could. */
xorpack_status error_crowded_prefix(xorpack_error *error);
