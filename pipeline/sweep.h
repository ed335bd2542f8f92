/* Walks stores in prefix order, on as many threads as memory allows.
 *
 * A leaf is the hashes that share `leaf_bits` first bits: few enough to work on in cache. A thread
 * loads a unit of neighbouring leaves at a time. Shards, set differences and sorting are all
 * leaves.
 */
#pragma once

#include "pipeline/store.h"

struct leaf {
    uint64_t *hashes; /* equal ones may remain */
    size_t count;
};

struct unit {
    uint64_t first_leaf, leaf_count;
    struct leaf *leaves[2]; /* for each store */
    struct buffer *scratch; /* the visitor may use it */
    struct buffer written;  /* what the visitor adds to the output */
};

/* Hashes from `first` to `last`, or none if first > last. */
struct range {
    uint64_t first, last;
};
#define EVERY_HASH ((struct range){0, UINT64_MAX})

/* The hashes whose `bits`-bit prefix is at least `first` and less than `end`. */
struct range range_of_prefixes(uint64_t first, uint64_t end, unsigned bits);

struct sweep {
    const char *phase;
    struct store *stores[2]; /* the second may be NULL */
    struct range range;      /* whole groups */
    unsigned leaf_bits;
    unsigned group_bits;    /* leaves that share this many bits come in the same unit */
    uint64_t distinct;      /* about how many the first store has, or 0 if that is not known */
    uint64_t worker_memory; /* what a visitor needs in any case... */
    uint64_t bytes_per_key; /* ...and for each key of its unit */
    bool fills_store;       /* so it must leave that store its share of memory */

    void *context;
    size_t worker_size; /* of each thread's zeroed state */
    void (*visit)(void *context, void *worker, struct unit *unit); /* may only reorder a leaf */
    void (*commit)(void *context, void *worker);                   /* after each visit, in order */
    struct output *output;         /* if not NULL, it gets each unit's `written`, in order */
    void (*dismiss)(void *worker); /* may be NULL */

    struct tally seen[2]; /* all that was loaded, with duplicates */
};

/* Returns false if a leaf has too many distinct hashes for the memory, as only chosen keys make it.
 * A sweep of every hash also checks that none was lost. */
bool sweep_run(struct sweep *sweep);

/* Leaves that suit set operations on this many hashes. */
unsigned sweep_leaf_bits(uint64_t count);

_Noreturn void fatal_too_skewed(void);
void require_none_lost(struct tally put, struct tally got);
