/* The second step: a range of a layer's frames, from a store to a file. */
#pragma once

#include "pipeline/report.h"
#include "pipeline/sweep.h"

struct shards_job {
    struct store *keys;
    uint64_t distinct; /* about how many */
    struct recipe recipe;
    struct layer *layer; /* its shards and frames in the range are filled, and its tally grows */
    uint64_t first_frame, end_frame;
    struct output *output; /* the frames are appended */
    struct report *report; /* gets retries and failures */
    struct tally seen;     /* all the hashes that were checked, with duplicates */
};

/* A layer with the shard and frame counts that this many keys get. */
struct layer layer_shape(enum role role, const struct recipe *recipe, uint64_t keys);

/* Returns false if the keys are too skewed for the memory. */
bool shards_build(struct shards_job *job);

/* What one thread needs besides its leaves. */
uint64_t shards_worker_memory(const struct layer *layer, uint64_t keys);
