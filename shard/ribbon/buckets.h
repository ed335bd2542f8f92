/* One attempt at a ribbon shard, bucket by bucket. */
#pragma once

#include "shard/ribbon/matrix.h"

struct ribbon_scratch {
    uint64_t *by_bucket; /* all the hashes; within a bucket, the strangers come last */
    struct rows pivots;
    /* For the bucket in hand: */
    uint32_t *fractions, *groups; /* of each hash; groups count from the bucket's first */
    uint32_t *group_sizes;
    uint64_t *by_group;      /* its hashes in order of their start... */
    uint32_t *sorted_groups; /* ...their groups... */
    struct rows rows;        /* ...and their equations */
};

/* See table_solver.solve. */
KERNEL_DECLARE(size_t, solve_buckets, const struct ribbon_scratch *scratch, struct shard *shard,
               struct fingerprinter fingerprinter, struct shard_keys keys, uint8_t *table);
