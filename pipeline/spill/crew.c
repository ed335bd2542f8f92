#include "pipeline/spill/crew.h"

#include "formats/io/turn.h"
#include "shard/shard.h"

#include <stdlib.h>

enum { SYNC_STEP = 32 << 20 };

struct crew {
    struct walk *walk;
    const struct crew_plan *plan;
    struct budget budget;
    struct appender **appenders; /* for each thread, if the walk fills a store */
    uint64_t first_morsel, morsels;
    _Atomic uint64_t tickets;
    struct turn turn;
    _Atomic bool halted;
    _Atomic uint64_t unsynced[WALK_OUTPUTS]; /* bytes written to each file */
    struct crew_outcome outcome;
};

struct hand {
    struct loader loaders[2];
    struct morsel morsel;
    struct appender *appender;
    void *worker;
    struct tally seen[2];
    uint64_t offsets[WALK_OUTPUTS];
};

static unsigned store_count(const struct crew *crew) { return crew->plan->stores[1] ? 2 : 1; }

static xorpack_status load_and_visit(const struct crew *crew, struct hand *hand, uint64_t prefix,
                                     xorpack_error *error) {
    const struct crew_plan *plan = crew->plan;
    struct hash_range range =
        range_within(plan->range, range_of_prefixes(prefix, prefix + 1, plan->morsel_bits));
    for (unsigned i = 0; i < store_count(crew); i++) {
        TRY(loader_load(&hand->loaders[i], plan->stores[i], range, error));
        hand->morsel.groups[i] = hand->loaders[i].groups;
    }
    hand->morsel.first_group = hand->loaders[0].first_group;
    hand->morsel.group_count = hand->loaders[0].group_count;
    TRY(crew->walk->visitor->visit(crew->walk->context, hand->worker, &hand->morsel, error));
    for (unsigned i = 0; i < store_count(crew); i++)
        hand->seen[i] = loader_unload(&hand->loaders[i]);
    return XORPACK_OK;
}

/* Only the outputs' places are settled in order, so that threads can write side by side. */
static xorpack_status commit(struct walk *walk, struct hand *hand, xorpack_error *error) {
    TRY(walk->visitor->commit(walk->context, hand->worker, error));
    tally_add(&walk->seen[0], hand->seen[0]);
    tally_add(&walk->seen[1], hand->seen[1]);
    walk->stores[0]->workspace->monitor.done = walk->seen[0].count;
    for (unsigned i = 0; i < WALK_OUTPUTS; i++) {
        if (!walk->files[i]) continue;
        hand->offsets[i] = walk->files[i]->size;
        walk->files[i]->size += hand->morsel.outputs[i].size;
    }
    return XORPACK_OK;
}

static xorpack_status deliver(struct crew *crew, struct hand *hand, xorpack_error *error) {
    const struct walk *walk = crew->walk;
    struct buffer *outputs = hand->morsel.outputs;
    if (walk->into)
        TRY(appender_add(hand->appender, (const void *)outputs->bytes, outputs->size / 8, error));
    for (unsigned i = 0; i < WALK_OUTPUTS; i++) {
        if (walk->files[i])
            TRY(staged_write_at(walk->files[i], hand->offsets[i], outputs[i].bytes, outputs[i].size,
                                error));
        crew->unsynced[i] += outputs[i].size;
        outputs[i].size = 0;
    }
    return XORPACK_OK;
}

/* Starving is no failure of the thread, so that it can never hide another thread's real one. */
static xorpack_status take_morsel(struct crew *crew, struct hand *hand, uint64_t ticket,
                                  xorpack_error *error) {
    xorpack_status status = load_and_visit(crew, hand, crew->first_morsel + ticket, error);
    turn_wait(&crew->turn, ticket, 0);
    bool wasted = crew->halted;
    if (!wasted && status == XORPACK_ERROR_LIMIT) {
        bool crowded = hand->loaders[0].grew || hand->loaders[1].grew;
        crew->outcome = (struct crew_outcome){true, crowded, crew->first_morsel + ticket};
        wasted = true;
    }
    if (!wasted && !status) status = commit(crew->walk, hand, error);
    if (wasted || status) crew->halted = true;
    turn_pass(&crew->turn);
    if (wasted) return XORPACK_OK;
    return status ? status : deliver(crew, hand, error);
}

static xorpack_status work(void *context, unsigned thread, xorpack_error *error) {
    struct crew *crew = context;
    const struct walk *walk = crew->walk;
    const struct monitor *monitor = &walk->stores[0]->workspace->monitor;
    struct hand hand = {.morsel.scratch.budget = &crew->budget,
                        .appender = crew->appenders[thread],
                        .worker = calloc(1, walk->visitor->worker_size)};
    if (!hand.worker) return error_no_memory(error);
    for (unsigned i = 0; i < WALK_OUTPUTS; i++) hand.morsel.outputs[i].budget = &crew->budget;
    for (unsigned i = 0; i < 2; i++)
        loader_init(&hand.loaders[i], &crew->budget, &hand.morsel.scratch, walk->group_bits,
                    crew->plan->capacities[i], crew->plan->thrifty);

    xorpack_status status = XORPACK_OK;
    while (!status && !crew->halted && !monitor->stopping) {
        uint64_t ticket = crew->tickets++;
        if (ticket >= crew->morsels) break;
        status = take_morsel(crew, &hand, ticket, error);
    }

    if (walk->visitor->release) walk->visitor->release(hand.worker);
    free(hand.worker);
    for (unsigned i = 0; i < 2; i++) loader_free(&hand.loaders[i]);
    for (unsigned i = 0; i < WALK_OUTPUTS; i++) buffer_free(&hand.morsel.outputs[i]);
    buffer_free(&hand.morsel.scratch);
    return status;
}

/* A disk with a cache of its own would otherwise do most of its work after the walk. */
static xorpack_status sync_files(void *context, xorpack_error *error) {
    struct crew *crew = context;
    for (unsigned i = 0; i < WALK_OUTPUTS; i++) {
        if (!crew->walk->files[i] || crew->unsynced[i] < SYNC_STEP) continue;
        crew->unsynced[i] = 0;
        TRY(staged_sync(crew->walk->files[i], error));
    }
    return XORPACK_OK;
}

xorpack_status crew_run(struct walk *walk, const struct crew_plan *plan,
                        struct crew_outcome *outcome, xorpack_error *error) {
    struct crew crew = {.walk = walk,
                        .plan = plan,
                        .budget.left = plan->memory,
                        .appenders = calloc(plan->threads, sizeof(struct appender *)),
                        .first_morsel = hash_prefix(plan->range.first, plan->morsel_bits)};
    if (!crew.appenders) return error_no_memory(error);
    crew.morsels = hash_prefix(plan->range.last, plan->morsel_bits) + 1 - crew.first_morsel;

    xorpack_status status = XORPACK_OK;
    for (unsigned i = 0; walk->into && !status && i < plan->threads; i++)
        status = appender_open(&crew.appenders[i], walk->into, error);
    if (!budget_reserve(&crew.budget, plan->threads * walk->memory.outside_buffers))
        crew.outcome = (struct crew_outcome){.starved = true, .morsel = crew.first_morsel};
    else if (!status)
        status = parallel_run_beside(&walk->stores[0]->workspace->monitor, plan->threads, work,
                                     walk->files[0] ? sync_files : NULL, &crew, error);
    for (unsigned i = 0; i < plan->threads; i++) appender_close(crew.appenders[i]);
    free(crew.appenders);
    *outcome = crew.outcome;
    return status;
}
