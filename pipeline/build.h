/* A build is three steps: partition, shard and merge. `build_run` takes them in one process, and
 * the cluster commands take them one task at a time. */
#pragma once

#include "merge/writer.h"
#include "pipeline/job.h"

/* What building a share of the base layer came to. Shares add up. */
struct base_totals {
    uint64_t sized_for;  /* the number of keys that decided the shard count and the width */
    struct tally seen;   /* the members with their duplicates */
    struct tally listed; /* the distinct ones, with those that are excluded */
    uint64_t too_skewed; /* a word, so that no padding reaches a part's note */
};

/* The same in every task, since it depends on the set alone. */
uint64_t base_key_count(struct job *job);

/* Adds the base layer to the writer, empty. */
struct layer *base_add(struct job *job, struct writer *writer, uint64_t sized_for);

static inline uint64_t share_start(uint64_t total, uint64_t task, uint64_t tasks) {
    return total / tasks * task + total % tasks * task / tasks;
}

/* Adds the base layer to the writer, and builds one task's share of its frames. */
struct base_totals base_build(struct job *job, struct writer *writer, uint64_t sized_for,
                              unsigned task, unsigned tasks);

/* Given all of the base layer: checks it, adds the corrections, and puts the bundle in place. */
void build_finish(struct job *job, struct writer *writer, struct base_totals base);

void build_run(struct job *job);

/* Writes the patch from `base`, which was built from `old`, to the job's members. */
void patch_run(struct job *job, const struct stored *base, const struct keys *old);
