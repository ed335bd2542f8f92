#include "pipeline/sieve.h"

#include "formats/bundle/cascade.h"
#include "shard/distinct.h"

struct sieving {
    struct sieve sieve;
    struct sieved totals;
};

struct worker {
    struct window window;
    struct shelf *shelf;
    struct sieved totals;
};

/* Moves the hashes with the wanted answer to the front. They are few. */
static size_t keep_answered(const struct sieve *sieve, struct window *window, struct leaf leaf) {
    size_t kept = 0;
    for (size_t first = 0; first < leaf.count; first += STACK_BATCH) {
        bool answers[STACK_BATCH];
        size_t count = min_u64(STACK_BATCH, leaf.count - first);
        size_t maybes = window_answer(window, sieve->view, leaf.hashes + first, count, answers);
        const bool *answer = answers;
        for (size_t left = sieve->answer ? maybes : count - maybes; left--; answer++) {
            answer = rawmemchr(answer, sieve->answer);
            uint64_t *place = leaf.hashes + first + (answer - answers), hash = *place;
            *place = leaf.hashes[kept];
            leaf.hashes[kept++] = hash;
        }
    }
    return kept;
}

static void visit(void *context, void *state, struct unit *unit) {
    const struct sieve *sieve = &((struct sieving *)context)->sieve;
    struct worker *worker = state;
    for (uint64_t i = 0; i < unit->leaf_count; i++) {
        struct leaf leaf = unit->leaves[0][i],
                    except = sieve->except ? unit->leaves[1][i] : (struct leaf){0};
        if (sieve->view) leaf.count = keep_answered(sieve, &worker->window, leaf);
        void *scratch =
            buffer_room(unit->scratch, distinct_scratch_size(leaf.count + except.count));
        struct overlap shared =
            distinct_subtract(leaf.hashes, &leaf.count, except.hashes, &except.count, scratch);

        struct tally kept = tally_of(leaf.hashes, leaf.count);
        tally_add(&worker->totals.kept, kept);
        tally_add(&worker->totals.from,
                  (struct tally){kept.count + shared.count, kept.sum + shared.sum});
        tally_add(&worker->totals.except, tally_of(except.hashes, except.count));
        if (!sieve->into || !leaf.count) continue;
        if (!worker->shelf) worker->shelf = shelf_create(sieve->into);
        shelf_add(worker->shelf, leaf.hashes, leaf.count);
    }
}

static void commit(void *context, void *state) {
    struct sieved *totals = &((struct sieving *)context)->totals,
                  *more = &((struct worker *)state)->totals;
    tally_add(&totals->kept, more->kept);
    tally_add(&totals->from, more->from);
    tally_add(&totals->except, more->except);
    *more = (struct sieved){0};
}

static void dismiss(void *state) { window_free(&((struct worker *)state)->window); }

struct sieved sieve_run(struct sieve sieve) {
    struct sieving sieving = {.sieve = sieve};
    struct range range = sieve.range ? *sieve.range : EVERY_HASH;
    uint64_t count = sieve.from->tally.count + (sieve.except ? sieve.except->tally.count : 0);
    uint64_t range_bits =
        64 - (uint64_t)__builtin_ctzll(range.first | (range.last + 1) | power_of_two(63));
    uint64_t bits = sieve.view ? max_u64(sweep_leaf_bits(count / 8), view_frame_bits(sieve.view))
                               : sweep_leaf_bits(count);
    if (sieve.range && range.first <= range.last) bits = max_u64(bits, range_bits);

    struct sweep sweep = {
        .phase = sieve.view ? "probing" : "comparing",
        .stores = {sieve.from, sieve.except},
        .range = range,
        .leaf_bits = (unsigned)bits,
        .group_bits = (unsigned)bits,
        .worker_memory = (sieve.view ? view_memory(sieve.view) : 0) +
                         (sieve.into ? shelf_least_memory(sieve.into->bits) : 0),
        .fills_store = sieve.into,
        .context = &sieving,
        .worker_size = sizeof(struct worker),
        .visit = visit,
        .commit = commit,
        .dismiss = dismiss,
    };
    if (!sweep_run(&sweep)) fatal_too_skewed();
    if (sieve.into) store_settle(sieve.into);
    sieving.totals.seen = sweep.seen[0];
    return sieving.totals;
}

struct store *sieve_to_store(struct sieve sieve, struct sieved *sieved) {
    sieve.into = store_create(sieve.from->machine, sieve.from->bits);
    struct sieved totals = sieve_run(sieve);
    if (sieved) *sieved = totals;
    return sieve.into;
}
