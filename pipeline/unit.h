/* Loads a sweep's units: from buckets into leaves, in bounded memory despite duplicates. */
#pragma once

#include "pipeline/sweep.h"

struct loader {
    struct unit unit;
    unsigned leaf_bits;
    _Atomic int64_t *spare_memory; /* shared by the threads, for leaves that outgrow their room */
    int64_t borrowed, most_borrowed;
    bool overflowed;
    struct side {
        struct buffer room, leaves, cursors;
        struct tally dropped;
    } sides[2], *side;
    struct buffer scratch;
    struct scan scan;
};

/* Room for a leaf that holds `mean` hashes on average. */
size_t leaf_capacity(uint64_t mean);

/* Loads the leaves that `unit` names from one store, or sets `overflowed`. */
void loader_fill(struct loader *loader, unsigned side, const struct store *store, size_t capacity);

/* The tally of all that was loaded for that side. The leaves are then gone. */
struct tally loader_release(struct loader *loader, unsigned side);
void loader_free(struct loader *loader);
