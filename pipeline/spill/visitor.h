/* What a caller gives a walk (walk.h), and what the walk gives its visitor. */
#pragma once

#include "formats/io/staged.h"
#include "pipeline/spill/loader.h"

enum { WALK_OUTPUTS = 2 };

struct morsel {
    uint64_t first_group, group_count;
    struct group *groups[2];             /* from each store; NULL if there is no second */
    struct buffer scratch;               /* the visitor may use it, and its budget */
    struct buffer outputs[WALK_OUTPUTS]; /* the visitor appends its results here */
};

/* How many it has from the first store. */
static inline size_t morsel_hashes(const struct morsel *morsel) {
    size_t count = 0;
    for (uint64_t i = 0; i < morsel->group_count; i++) count += morsel->groups[0][i].count;
    return count;
}

struct visitor {
    size_t worker_size; /* of each thread's state, which starts zeroed */
    /* It may reorder a group, and must be safe to repeat: a visit that finds the budget spent is
     * thrown away, and made again with more room. Running totals belong in `commit`. */
    xorpack_status (*visit)(void *context, void *worker, struct morsel *morsel,
                            xorpack_error *error);
    /* After each visit, in order, and before its outputs are counted into their files' sizes. */
    xorpack_status (*commit)(void *context, void *worker, xorpack_error *error);
    void (*release)(void *worker); /* may be NULL */
};

/* What one thread of a visitor takes. */
struct visitor_memory {
    uint64_t outside_buffers; /* a true bound, since no budget sees it */
    uint64_t in_buffers;      /* these two are estimates, to choose the threads and the morsels */
    uint64_t for_each_hash;   /* of a morsel's first store */
};

struct walk {
    const char *step;
    struct store *stores[2]; /* the second may be NULL */
    struct hash_range range; /* whole morsels of the smallest size */
    unsigned group_bits;
    unsigned most_morsel_bits; /* groups that share this many bits come in the same morsel */
    uint64_t distinct;         /* in the first store, if it covered every hash; 0 if not known */

    const struct visitor *visitor;
    struct visitor_memory memory;
    void *context;
    struct staged_file *files[WALK_OUTPUTS]; /* where each output is appended, in order, or NULL */
    struct store *into;                      /* unless NULL, it gets the hashes of output 0 */

    struct tally seen[2]; /* the result: all that was loaded, with repeats */
};
