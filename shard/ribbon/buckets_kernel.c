/* Finding each bucket's length.
 *
 * Every equation takes one slot as its pivot, the first that is free from its start on. So pivots
 * run ahead of starts by a backlog, which wanders like a queue's. If it falls to zero, slots are
 * wasted. If it nears the ribbon's width, equations run out of slots. Counting the starts in each
 * group tells whether a length does either, for far less than elimination costs.
 */
#include "shard/ribbon/buckets.h"

enum {
    AIMED_BACKLOG = 27,  /* at a bucket's end: the middle, so that the next can wander both ways */
    HANDED_BACKLOG = 44, /* the most that it may leave to the next, and the aim of the last */
    MOST_BACKLOG = 59,   /* the equations are then dependent once in 2^(64 - this) times */
    FINE_TRIES = 24,     /* lengths one slot apart; then the steps grow, and waste is let pass */
    MOST_TRIES = 64,
    STRANGER = 1 << 30, /* marks a group's number */
};

struct solver {
    struct ribbon_scratch scratch;
    struct fingerprinter fingerprinter;
    uint32_t seed, last_start;
    struct matrix matrix;
};

struct bucket {
    const uint64_t *hashes;
    uint32_t count, first_stranger;
    uint32_t first, length; /* its bound, and how far the next one is */
    uint32_t backlog;       /* pivots from its first group on, before it has any */
    bool is_last;
};

/* The pivots that a bucket finds in its way, to go back to if its equations fail. */
struct checkpoint {
    uint32_t low[RIBBON_WIDTH], high[RIBBON_WIDTH], value[RIBBON_WIDTH], end_group;
};

static uint32_t first_group(const struct bucket *bucket) { return bucket->first / GROUP_SLOTS; }

static uint32_t group_count(const struct bucket *bucket) {
    return (bucket->first % GROUP_SLOTS + bucket->length) / GROUP_SLOTS + 1;
}

/* Leaves in ends[b][0] where bucket b's members end, and in ends[b][1] its strangers. */
static void sort_by_bucket(struct shard_keys keys, unsigned bits, uint32_t ends[MOST_BUCKETS][2],
                           uint64_t *restrict sorted) {
    const uint64_t *lists[2] = {keys.hashes, keys.strangers};
    const size_t counts[2] = {keys.count, keys.stranger_count};
    uint32_t sizes[2][MOST_BUCKETS] = {0};
    for (int list = 0; list < 2; list++)
        for (size_t i = 0; i < counts[list]; i++)
            sizes[list][ribbon_bucket(lists[list][i], bits)]++;
    for (uint32_t bucket = 0, used = 0; bucket < MOST_BUCKETS; bucket++)
        for (int list = 0; list < 2; list++) {
            ends[bucket][list] = used;
            used += sizes[list][bucket];
        }
    for (int list = 0; list < 2; list++)
        for (size_t i = 0; i < counts[list]; i++)
            sorted[ends[ribbon_bucket(lists[list][i], bits)][list]++] = lists[list][i];
}

static void count_starts(const struct ribbon_scratch *scratch, struct bucket bucket) {
    const uint32_t *restrict fractions = scratch->fractions;
    uint32_t *restrict groups = scratch->groups, *restrict sizes = scratch->group_sizes;
    for (size_t i = 0; i < bucket.count; i++)
        groups[i] = (bucket.first % GROUP_SLOTS + ribbon_distance(fractions[i], bucket.length)) /
                    GROUP_SLOTS;
    memset(sizes, 0, group_count(&bucket) * sizeof *sizes);
#pragma GCC unroll 4
    for (size_t i = 0; i < bucket.count; i++) sizes[groups[i]]++;
}

static bool backlog_stays_within(const uint32_t *group_sizes, const struct bucket *bucket,
                                 uint32_t most_waste) {
    int32_t backlog = (int32_t)bucket->backlog, peak = 0, waste = 0;
    for (uint32_t group = 0; group < group_count(bucket); group++) {
        int32_t short_by = backlog < 0 ? -backlog : 0;
        waste += short_by;
        backlog += short_by + (int32_t)group_sizes[group];
        peak = backlog > peak ? backlog : peak;
        backlog -= GROUP_SLOTS;
    }
    bool leaves_room = bucket->is_last || backlog + GROUP_SLOTS <= HANDED_BACKLOG;
    return peak <= MOST_BACKLOG && leaves_room && (uint32_t)waste <= most_waste;
}

/* Uses up the group sizes. */
static void sort_by_group(const struct ribbon_scratch *scratch, struct bucket bucket) {
    uint32_t *restrict next = scratch->group_sizes, *restrict sorted_groups =
                                                        scratch->sorted_groups;
    uint32_t *restrict groups = scratch->groups;
    uint64_t *restrict hashes = scratch->by_group;
    for (uint32_t group = 0, used = 0; group < group_count(&bucket); group++) {
        uint32_t size = next[group];
        next[group] = used;
        used += size;
    }
    for (size_t i = bucket.first_stranger; i < bucket.count; i++) groups[i] |= STRANGER;
    for (size_t i = 0; i < bucket.count; i++) {
        uint32_t at = next[groups[i] % STRANGER]++;
        hashes[at] = bucket.hashes[i];
        sorted_groups[at] = groups[i];
    }
}

/* Also turns the sorted groups into those of the shard. A stranger's equation is for a value one
 * bit off its fingerprint. */
static void make_rows(const struct solver *solver, struct bucket bucket, uint32_t *restrict groups,
                      uint32_t *restrict low, uint32_t *restrict high, uint32_t *restrict value) {
    const uint64_t *hashes = solver->scratch.by_group;
    const struct fingerprinter fingerprinter = solver->fingerprinter;
    const uint32_t seed = solver->seed;
    for (size_t i = 0; i < bucket.count; i++) {
        uint64_t coefficients = ribbon_coefficients(seed, hashes[i]);
        low[i] = (uint32_t)coefficients;
        high[i] = (uint32_t)(coefficients >> 32);
        value[i] = (uint32_t)fingerprint_of(fingerprinter, hashes[i]) ^ groups[i] / STRANGER;
        groups[i] = groups[i] % STRANGER + first_group(&bucket);
    }
}

/* Equal hashes have one start, and no group is larger than MOST_BACKLOG. */
static bool has_equal_hashes(const struct ribbon_scratch *scratch, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = i; j-- && scratch->sorted_groups[j] == scratch->sorted_groups[i];)
            if (scratch->by_group[j] == scratch->by_group[i]) return true;
    return false;
}

static void checkpoint_take(struct checkpoint *checkpoint, const struct matrix *matrix,
                            const struct bucket *bucket) {
    size_t slot = (size_t)first_group(bucket) * GROUP_SLOTS;
    memcpy(checkpoint->low, matrix->pivots.low + slot, sizeof checkpoint->low);
    memcpy(checkpoint->high, matrix->pivots.high + slot, sizeof checkpoint->high);
    memcpy(checkpoint->value, matrix->pivots.value + slot, sizeof checkpoint->value);
    checkpoint->end_group = matrix->end_group;
}

/* Also clears all the further slots that the bucket can reach. */
static void checkpoint_restore(const struct checkpoint *checkpoint, struct matrix *matrix,
                               const struct bucket *bucket) {
    size_t slot = (size_t)first_group(bucket) * GROUP_SLOTS;
    size_t further = (size_t)(group_count(bucket) - 1) * GROUP_SLOTS * sizeof(uint32_t);
    const size_t size = sizeof checkpoint->low;
    memset(mempcpy(matrix->pivots.low + slot, checkpoint->low, size), 0, further);
    memset(mempcpy(matrix->pivots.high + slot, checkpoint->high, size), 0, further);
    memset(mempcpy(matrix->pivots.value + slot, checkpoint->value, size), 0, further);
    matrix->end_group = checkpoint->end_group;
}

static uint32_t length_to_try(const struct bucket *bucket, uint32_t try) {
    uint32_t needed = bucket->backlog + bucket->count;
    uint32_t spare =
        bucket->first % GROUP_SLOTS + (bucket->is_last ? HANDED_BACKLOG : AIMED_BACKLOG);
    uint32_t length = (needed > spare ? needed - spare : 0) + try;
    return try < FINE_TRIES ? length : length + (try - FINE_TRIES) * (bucket->count / 256);
}

/* Each try gets less choosy. The first bucket starts with no backlog, and so must waste some. */
static uint32_t waste_to_allow(const struct bucket *bucket, uint32_t try) {
    if (try >= FINE_TRIES) return UINT32_MAX;
    return bucket->count / 128 + try + (bucket->first ? 0 : 16);
}

/* Adds the bucket's equations to the matrix, and leaves its length set. */
static bool solve_bucket(struct solver *solver, struct bucket *bucket) {
    const struct ribbon_scratch *scratch = &solver->scratch;
    const struct fingerprinter fingerprinter = solver->fingerprinter;
    const uint32_t seed = solver->seed;
    struct checkpoint checkpoint;
    checkpoint_take(&checkpoint, &solver->matrix, bucket);
    for (size_t i = 0; i < RIBBON_WIDTH; i++) bucket->backlog += checkpoint.low[i] != 0;
    for (size_t i = 0, count = bucket->count; i < count; i++)
        scratch->fractions[i] = ribbon_fraction(fingerprinter, seed, bucket->hashes[i]);

    for (uint32_t try = 0; try < MOST_TRIES; try++) {
        bucket->length = length_to_try(bucket, try);
        if (bucket->first + bucket->length > solver->last_start) return false;
        count_starts(scratch, *bucket);
        if (!backlog_stays_within(scratch->group_sizes, bucket, waste_to_allow(bucket, try)))
            continue;
        sort_by_group(scratch, *bucket);
        make_rows(solver, *bucket, scratch->sorted_groups, scratch->rows.low, scratch->rows.high,
                  scratch->rows.value);
        checkpoint_restore(&checkpoint, &solver->matrix, bucket);
        if (KERNEL(matrix_add)(&solver->matrix, &scratch->rows, scratch->sorted_groups,
                               bucket->count))
            return true;
        if (has_equal_hashes(scratch, bucket->count)) return false;
    }
    return false;
}

size_t KERNEL(solve_buckets)(const struct ribbon_scratch *scratch, struct shard *shard,
                             struct fingerprinter fingerprinter, struct shard_keys keys,
                             uint8_t *table) {
    const unsigned bits = fingerprinter.bits, buckets = ribbon_buckets(bits);
    struct solver solver = {
        *scratch, fingerprinter, shard->seed, shard->last_start, {scratch->pivots, 0}};
    checkpoint_restore(&(struct checkpoint){0}, &solver.matrix, &(struct bucket){0});
    uint32_t ends[MOST_BUCKETS][2], solved = 0, bound = 0;
    sort_by_bucket(keys, bits, ends, scratch->by_bucket);

    for (unsigned i = 0; i < buckets; i++) {
        struct bucket bucket = {.hashes = scratch->by_bucket + solved,
                                .count = ends[i][1] - solved,
                                .first_stranger = ends[i][0] - solved,
                                .first = bound,
                                .is_last = i + 1 == buckets};
        if (bucket.count && !solve_bucket(&solver, &bucket))
            return keys.count + keys.stranger_count - solved;
        store_le(table + i * sizeof(uint16_t), bound, 2);
        solved += bucket.count;
        bound += bucket.length;
    }
    store_le(table + buckets * sizeof(uint16_t), bound, 2);
    shard->last_start = bound / GROUP_SLOTS * GROUP_SLOTS;
    KERNEL(matrix_solve)
    (&solver.matrix, ribbon_slots(shard), bits, table + ribbon_bounds_size(bits));
    return 0;
}
