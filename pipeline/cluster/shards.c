/* A part's note has its base totals, its retries and failures, and then what merge/part.h adds. */
#include "pipeline/cluster/shards.h"

#include "merge/part.h"
#include "pipeline/build/bundle.h"
#include "pipeline/build/lists.h"
#include "pipeline/build/outputs.h"
#include "pipeline/cluster/partition.h"

static void put_outcome(struct note *note, const struct base_totals *totals,
                        const struct build_results *results) {
    note_put_word(note, totals->sized_for);
    note_put_word(note, totals->crowded);
    note_put(note, &totals->seen, sizeof totals->seen);
    note_put(note, &totals->listed, sizeof totals->listed);
    note_put_word(note, results->retries);
    note_put_word(note, results->failures.size);
    note_put(note, results->failures.bytes, results->failures.size);
}

/* The retries and failures are added to the results. */
static xorpack_status take_outcome(struct work_file *file, struct base_totals *totals,
                                   struct build_results *results, xorpack_error *error) {
    totals->sized_for = work_file_take_word(file);
    totals->crowded = work_file_take_word(file);
    work_file_take(file, &totals->seen, sizeof totals->seen);
    work_file_take(file, &totals->listed, sizeof totals->listed);
    results->retries += work_file_take_word(file);
    uint64_t failures_size = work_file_take_word(file);
    TRY(buffer_reserve(&results->failures, failures_size, error));
    work_file_take(file, buffer_end(&results->failures), failures_size);
    results->failures.size += failures_size;
    return work_file_check_taken(file, error);
}

/* A part that ran out of memory counts as damaged, since the task may now have been given more. */
static xorpack_status check_part(const xorpack_builder *builder, const struct task_file *name,
                                 xorpack_error *error) {
    struct work_file file;
    struct base_totals totals = {0};
    struct build_results results = {0};
    xorpack_status status =
        work_file_open(&file, name->path.text, name->owner, name->remedy, error);
    if (!status) status = take_outcome(&file, &totals, &results, error);
    if (!status && totals.crowded) status = XORPACK_ERROR_DAMAGED;

    struct index index = {
        .layer_count = 1,
        .layers = {layer_shape(ROLE_BASE, &builder->options.recipe, totals.sized_for)}};
    if (!status && !layer_allocate(index.layers)) status = error_no_memory(error);
    if (!status) status = part_join(&file, index.layers, NULL, error);
    index_free(&index);
    buffer_free(&results.failures);
    work_file_close(&file);
    return status;
}

xorpack_status shard_task(const struct plan *plan, xorpack_builder *builder, unsigned task,
                          bool *worked, xorpack_error *error) {
    const struct task_file name = plan_task_file(plan, STEP_SHARD, task);
    const struct share share = {task, plan->tasks};
    /* The smallest file's width follows from all of the universe, so the merge builds that one. */
    xorpack_status status =
        builder->options.smallest ? XORPACK_OK : check_part(builder, &name, error);
    *worked = status == XORPACK_ERROR_DAMAGED;
    if (!*worked) return status;

    struct base_totals totals;
    uint64_t keys;
    TRY(partitions_load(plan, builder, error));
    TRY(lists_finish(builder, error));
    TRY(writer_open(&builder->bundle, name.path.text, mode_for_seed(&builder->options.rule),
                    error));
    TRY(base_estimate_keys(builder, &keys, error));
    TRY(base_build(builder, keys, share, &totals, error));

    const struct layer *layer = builder->bundle.stored.index.layers;
    uint64_t first = share_first_frame(layer, share);
    struct note note = {0};
    put_outcome(&note, &totals, &builder->results);
    part_describe(layer, first, totals.crowded ? first : share_end_frame(layer, share), &note);
    return work_file_seal(&builder->bundle.file, name.owner, &note, error);
}

static xorpack_status join_part(xorpack_builder *builder, struct work_file *file,
                                struct base_totals *sum, xorpack_error *error) {
    struct index *index = &builder->bundle.stored.index;
    struct layer *layer = index->layers;
    struct base_totals part;
    TRY(take_outcome(file, &part, &builder->results, error));
    if (!index->layer_count) {
        sum->sized_for = part.sized_for;
        TRY(base_add(builder, part.sized_for, &layer, error));
    }
    if (part.sized_for != sum->sized_for)
        return work_file_fault(file, "was built from other keys; delete it", error);
    tally_add(&sum->seen, part.seen);
    tally_add(&sum->listed, part.listed);
    sum->crowded |= part.crowded;
    return part_join(file, layer, &builder->bundle, error);
}

xorpack_status merge_tasks(const struct plan *plan, xorpack_builder *builder,
                           xorpack_error *error) {
    struct base_totals totals = {0};
    TRY(partitions_load(plan, builder, error));
    if (builder->options.smallest) return bundle_build(builder, error);
    TRY(lists_finish(builder, error));
    TRY(outputs_open(builder, error));
    for (unsigned task = 0; task < plan->tasks; task++) {
        const struct task_file name = plan_task_file(plan, STEP_SHARD, task);
        struct work_file file;
        xorpack_status status =
            work_file_open(&file, name.path.text, name.owner, name.remedy, error);
        if (!status) status = join_part(builder, &file, &totals, error);
        work_file_close(&file);
        TRY(status);
    }
    return bundle_complete(builder, totals, error);
}
