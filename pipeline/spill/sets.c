#include "pipeline/spill/sets.h"

#include "formats/bundle/cascade.h"
#include "pipeline/spill/walk.h"
#include "shard/distinct.h"

struct operation {
    const struct view *view; /* NULL for an anti-join */
    bool answer, keeps_result;
    struct difference totals;
};

struct worker {
    struct window window;
    struct difference totals;
};

/* Moves the hashes with the wanted answer to the front, and leaves only those. They are few. */
static xorpack_status keep_answered(const struct operation *operation, struct window *window,
                                    struct group *group, xorpack_error *error) {
    size_t kept = 0;
    if (group->count) TRY(window_move_to(window, operation->view, group->hashes[0], error));
    for (size_t first = 0; first < group->count; first += STACK_BATCH) {
        bool answers[STACK_BATCH];
        size_t count = min_u64(STACK_BATCH, group->count - first);
        size_t maybes =
            window_answer(window, operation->view, group->hashes + first, count, answers);
        const bool *answer = answers;
        for (size_t left = operation->answer ? maybes : count - maybes; left--; answer++) {
            answer = rawmemchr(answer, operation->answer);
            uint64_t *place = group->hashes + first + (answer - answers), hash = *place;
            *place = group->hashes[kept];
            group->hashes[kept++] = hash;
        }
    }
    group->count = kept;
    return XORPACK_OK;
}

static xorpack_status visit(void *context, void *state, struct morsel *morsel,
                            xorpack_error *error) {
    const struct operation *operation = context;
    struct worker *worker = state;
    if (operation->keeps_result && !operation->view)
        TRY(buffer_reserve(&morsel->outputs[0], 8 * morsel_hashes(morsel), error));
    for (uint64_t i = 0; i < morsel->group_count; i++) {
        struct group left = morsel->groups[0][i];
        struct group right = morsel->groups[1] ? morsel->groups[1][i] : (struct group){0};
        if (operation->view) TRY(keep_answered(operation, &worker->window, &left, error));
        TRY(buffer_reserve(&morsel->scratch, distinct_scratch_size(left.count + right.count),
                           error));
        struct overlap shared = distinct_subtract(left.hashes, &left.count, right.hashes,
                                                  &right.count, morsel->scratch.bytes);
        struct tally kept = tally_of(left.hashes, left.count);
        tally_add(&worker->totals.only_left, kept);
        tally_add(&worker->totals.left, kept);
        tally_add(&worker->totals.left, (struct tally){shared.count, shared.sum});
        tally_add(&worker->totals.right, tally_of(right.hashes, right.count));
        if (operation->keeps_result)
            TRY(buffer_append(&morsel->outputs[0], left.hashes, 8 * left.count, error));
    }
    return XORPACK_OK;
}

static xorpack_status commit(void *context, void *state, xorpack_error *error) {
    struct difference *totals = &((struct operation *)context)->totals;
    struct difference *more = &((struct worker *)state)->totals;
    (void)error;
    tally_add(&totals->left, more->left);
    tally_add(&totals->right, more->right);
    tally_add(&totals->only_left, more->only_left);
    *more = (struct difference){0};
    return XORPACK_OK;
}

static void release(void *state) { window_free(&((struct worker *)state)->window); }

static const struct visitor visitor = {sizeof(struct worker), visit, commit, release};

xorpack_status store_subtract(struct store *left, struct store *right, struct hash_range range,
                              struct store *into, struct difference *difference,
                              xorpack_error *error) {
    struct operation operation = {.keeps_result = into};
    unsigned bits = (unsigned)max_u64(walk_group_bits(walk_density(left) + walk_density(right)),
                                      range_boundary_bits(range));
    struct walk walk = {.step = "comparing",
                        .stores = {left, right},
                        .range = range,
                        .group_bits = bits,
                        .most_morsel_bits = bits,
                        .visitor = &visitor,
                        .memory = {.in_buffers = SET_SCRATCH_MEMORY, .for_each_hash = into ? 8 : 0},
                        .context = &operation,
                        .into = into};
    TRY(walk_run(&walk, error));
    operation.totals.seen = walk.seen[0];
    if (difference) *difference = operation.totals;
    return XORPACK_OK;
}

xorpack_status store_select(struct store *from, const struct view *view, bool answer,
                            struct store *into, uint64_t *count, xorpack_error *error) {
    struct operation operation = {.view = view, .answer = answer, .keeps_result = into};
    /* Probing needs no small groups, but each must lie within one frame. */
    unsigned bits =
        (unsigned)max_u64(walk_group_bits(walk_density(from) / 8), view_frame_bits(view));
    struct walk walk = {
        .step = "probing",
        .stores = {from},
        .range = EVERY_HASH,
        .group_bits = bits,
        .most_morsel_bits = bits,
        .visitor = &visitor,
        .memory = {.outside_buffers = view_memory(view), .in_buffers = SET_SCRATCH_MEMORY},
        .context = &operation,
        .into = into};
    TRY(walk_run(&walk, error));
    if (count) *count = operation.totals.only_left.count;
    return XORPACK_OK;
}

xorpack_status store_create_like(struct store **out, const struct store *model,
                                 xorpack_error *error) {
    return store_create(out, model->workspace, model->bits, model->range, error);
}
