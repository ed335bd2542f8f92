/* Chooses a walk's morsels and threads. The choice rests on estimates, and the result does not: a
 * morsel that finds the budget spent is walked again alone, in smaller pieces, with all the memory.
 */
#include "pipeline/spill/walk.h"

#include "pipeline/spill/crew.h"
#include "pipeline/spill/repartition.h"
#include "shard/shard.h"

enum {
    CACHED_GROUP = 8192,
    MAX_FAN_OUT_BITS = 10, /* more groups than this are too many to scatter into at once */
    MAX_REREAD_BITS = 2, /* up to four morsels each read all of a partition; for more it is split */
    RETRY_BITS = 2,
    THREAD_OVERHEAD = 512 << 10, /* its stack, and its small allocations */
};

/* A range of the walk's stores, or of the finer ones that one partition of them was split into. */
struct stretch {
    struct store *stores[2];
    size_t capacities[2];
    struct hash_range range;
    unsigned least_morsel_bits;
    bool alone;
};

unsigned walk_group_bits(uint64_t count) { return log2_up(count / CACHED_GROUP + 1); }

uint64_t walk_density(const struct store *store) {
    return store ? (uint64_t)((double)store->tally.count / range_share(store->range)) : 0;
}

static uint64_t morsel_memory(struct visitor_memory memory, uint64_t groups, size_t capacity) {
    return memory.outside_buffers + memory.in_buffers + buffer_cost(SPILL_READ_SIZE) +
           buffer_cost(8 * capacity * groups) +
           buffer_cost(memory.for_each_hash * capacity * groups);
}

uint64_t walk_worker_memory(struct visitor_memory memory, uint64_t groups, uint64_t mean) {
    return THREAD_OVERHEAD + morsel_memory(memory, groups, loader_capacity(mean));
}

static uint64_t thread_memory(const struct walk *walk, const struct stretch *stretch,
                              unsigned morsel_bits) {
    uint64_t groups = power_of_two(walk->group_bits - morsel_bits);
    return morsel_memory(walk->memory, groups, stretch->capacities[0]) +
           buffer_cost(8 * stretch->capacities[1] * groups) + (walk->into ? APPENDER_MEMORY : 0);
}

/* A walk that fills a store leaves it the store share. */
static uint64_t memory_for_threads(const struct walk *walk) {
    const struct workspace *workspace = walk->stores[0]->workspace;
    return min_u64(workspace->budget.left,
                   walk->into ? workspace_working_share(workspace) : UINT64_MAX);
}

/* An eighth is kept back for groups that outgrow their room. */
static uint64_t memory_to_plan_with(const struct walk *walk) {
    return memory_for_threads(walk) / 8 * 7;
}

/* A morsel of one partition is best, since then each is read once. Halve it until every thread can
 * have one, or until halving would hardly save memory. */
static unsigned choose_morsel_bits(const struct walk *walk, const struct stretch *stretch) {
    const uint64_t threads = walk->stores[0]->workspace->threads,
                   memory = memory_to_plan_with(walk);
    const uint64_t smallest = thread_memory(walk, stretch, walk->most_morsel_bits);
    unsigned bits = (unsigned)max_u64(stretch->stores[0]->bits, stretch->least_morsel_bits);
    for (; bits < walk->most_morsel_bits; bits++) {
        uint64_t each = thread_memory(walk, stretch, bits);
        bool fits = each * threads <= memory || (each <= 2 * smallest && each <= memory);
        if (fits && walk->group_bits - bits <= MAX_FAN_OUT_BITS) return bits;
    }
    return walk->most_morsel_bits;
}

static xorpack_status run_crew(struct walk *walk, const struct stretch *stretch,
                               unsigned morsel_bits, struct crew_outcome *outcome,
                               xorpack_error *error) {
    struct workspace *workspace = walk->stores[0]->workspace;
    uint64_t each = thread_memory(walk, stretch, morsel_bits);
    uint64_t morsels = hash_prefix(stretch->range.last, morsel_bits) + 1 -
                       hash_prefix(stretch->range.first, morsel_bits);
    TRY(stores_make_room(workspace, stretch->alone ? UINT64_MAX : each, error));
    unsigned threads = (unsigned)min_u64(
        workspace_threads_within(workspace, memory_to_plan_with(walk), each + THREAD_OVERHEAD),
        stretch->alone ? 1 : morsels);

    uint64_t beside = (threads - 1) * THREAD_OVERHEAD +
                      (walk->into ? store_appenders_cost(walk->into, threads) : 0);
    uint64_t all = stretch->alone ? UINT64_MAX : max_u64(memory_for_threads(walk), each);
    all = min_u64(all, workspace->budget.left);
    struct crew_plan plan = {{stretch->stores[0], stretch->stores[1]},
                             {stretch->capacities[0], stretch->capacities[1]},
                             stretch->range,
                             morsel_bits,
                             threads,
                             all - min_u64(all, beside),
                             stretch->alone};
    uint64_t reserved = plan.memory + (threads - 1) * THREAD_OVERHEAD;
    TRY(stores_reserve_beside(workspace, reserved, error));
    xorpack_status status = crew_run(walk, &plan, outcome, error);
    budget_release(&workspace->budget, reserved);
    return status;
}

static xorpack_status walk_stretch(struct walk *walk, struct stretch stretch, xorpack_error *error);

static xorpack_status walk_partition_split(struct walk *walk, struct stretch stretch,
                                           uint64_t partition, xorpack_error *error) {
    const unsigned bits = stretch.stores[0]->bits;
    const unsigned finer_bits = (unsigned)min_u64(bits + PARTITION_BITS, walk->most_morsel_bits);
    struct store *finer[2] = {0};
    xorpack_status status = XORPACK_OK;
    for (unsigned i = 0; !status && i < 2 && stretch.stores[i]; i++) {
        status = repartition(&finer[i], stretch.stores[i], partition, finer_bits, error);
        stretch.stores[i] = finer[i];
    }
    stretch.range = range_within(stretch.range, range_of_prefixes(partition, partition + 1, bits));
    if (!status) status = walk_stretch(walk, stretch, error);
    store_free(finer[0]);
    store_free(finer[1]);
    return status;
}

static xorpack_status walk_stretch(struct walk *walk, struct stretch stretch,
                                   xorpack_error *error) {
    const unsigned bits = stretch.stores[0]->bits, morsel_bits = choose_morsel_bits(walk, &stretch);
    if (morsel_bits > bits + MAX_REREAD_BITS) {
        for (uint64_t partition = hash_prefix(stretch.range.first, bits);
             partition <= hash_prefix(stretch.range.last, bits); partition++)
            TRY(walk_partition_split(walk, stretch, partition, error));
        return XORPACK_OK;
    }
    while (!range_is_empty(stretch.range)) {
        struct crew_outcome outcome;
        TRY(run_crew(walk, &stretch, morsel_bits, &outcome, error));
        if (!outcome.starved) break;
        if (stretch.alone && morsel_bits == walk->most_morsel_bits)
            return outcome.crowded ? error_crowded_prefix(error) : error_over_budget(error);

        struct stretch starved = stretch;
        uint64_t next = outcome.morsel + 1;
        starved.range =
            range_within(stretch.range, range_of_prefixes(outcome.morsel, next, morsel_bits));
        starved.least_morsel_bits = morsel_bits + RETRY_BITS;
        starved.alone = true;
        TRY(walk_stretch(walk, starved, error));
        stretch.range = range_within(
            stretch.range, range_of_prefixes(next, power_of_two(morsel_bits), morsel_bits));
    }
    return XORPACK_OK;
}

xorpack_status walk_run(struct walk *walk, xorpack_error *error) {
    if (range_is_empty(walk->range)) return XORPACK_OK;
    struct monitor *monitor = &walk->stores[0]->workspace->monitor;
    struct stretch stretch = {.stores = {walk->stores[0], walk->stores[1]}, .range = walk->range};
    for (unsigned i = 0; i < 2 && walk->stores[i]; i++) {
        uint64_t count = walk_density(walk->stores[i]);
        /* Repeats need no room, but with a third to spare they are seldom looked for. */
        if (!i && walk->distinct) count = min_u64(count, walk->distinct + walk->distinct / 3);
        stretch.capacities[i] = loader_capacity(count >> walk->group_bits);
    }
    double total = (double)walk_density(walk->stores[0]) * range_share(walk->range);
    TRY(monitor_begin(monitor, walk->step, "keys", (uint64_t)total, error));
    TRY(walk_stretch(walk, stretch, error));
    for (unsigned i = 0; i < 2 && walk->stores[i]; i++)
        if (range_holds(walk->range, walk->stores[i]->range))
            TRY(require_none_lost(walk->stores[i]->tally, walk->seen[i], error));
    return walk->into ? store_finish(walk->into, error) : XORPACK_OK;
}
