/* The note has, for the members and then the universe: the list's tally, the latest run of each
 * partition, and the totals of each of its feeds. */
#include "pipeline/cluster/partition.h"

#include "pipeline/build/lists.h"

#include <stdio.h>
#include <sys/resource.h>

static const enum list shared_lists[] = {LIST_MEMBERS, LIST_UNIVERSE};

static void put_totals(struct note *note, const struct source_totals *totals) {
    const uint64_t words[] = {totals->keys, totals->empty,  totals->skipped,
                              totals->bad,  totals->depths, totals->rule.digest_length};
    note_put(note, words, sizeof words);
    note_put_text(note, totals->first_key.text);
    note_put_text(note, totals->notes);
}

static struct source_totals take_totals(struct work_file *file) {
    uint64_t words[6];
    work_file_take(file, words, sizeof words);
    struct source_totals totals = {.keys = words[0],
                                   .empty = words[1],
                                   .skipped = words[2],
                                   .bad = words[3],
                                   .depths = words[4],
                                   .rule.digest_length = (unsigned)words[5]};
    const char *first_key = work_file_take_text(file), *notes = work_file_take_text(file);
    snprintf(totals.first_key.text, sizeof totals.first_key.text, "%s", first_key ? first_key : "");
    snprintf(totals.notes, sizeof totals.notes, "%s", notes ? notes : "");
    return totals;
}

static xorpack_status read_excluded(const struct plan *plan, xorpack_builder *builder,
                                    xorpack_error *error) {
    builder->options.partition_bits = plan_partition_bits(plan);
    TRY(plan_open_feeds(plan, LIST_EXCLUDED, 0, 1, error));
    return feeds_read(plan->feeds, builder, error);
}

static xorpack_status partition_list(const struct plan *plan, xorpack_builder *builder,
                                     enum list list, unsigned task, struct staged_file *file,
                                     struct note *note, xorpack_error *error) {
    struct store *store = builder->lists[list].hashes;
    if (!store) return XORPACK_OK;
    TRY(store_add_file(store, file->fd, file->path.text, NULL, &store->shared_file, error));
    store->shared_file->size = file->size;
    TRY(plan_open_feeds(plan, list, task, plan->tasks, error));
    for (size_t i = 0; i < plan->feeds->count; i++)
        plan->feeds->items[i]->allow_empty = true; /* in one share */
    TRY(feeds_read(plan->feeds, builder, error));
    TRY(store_evict(store, error));
    file->size = store->shared_file->size;

    note_put(note, &store->tally, sizeof store->tally);
    note_put(note, store->shared_file->latest, store->partitions * sizeof(struct run));
    for (size_t i = 0; i < plan->feeds->count; i++)
        if (plan->feeds->items[i]->list == list) put_totals(note, &plan->feeds->items[i]->totals);
    return XORPACK_OK;
}

/* The store gets the file's runs of one list. */
static xorpack_status attach_runs(struct store *store, struct work_file *file,
                                  xorpack_error *error) {
    struct spill_file *runs;
    struct tally tally;
    TRY(store_add_file(store, file->fd, file->path.text, file->remedy, &runs, error));
    work_file_take(file, &tally, sizeof tally);
    work_file_take(file, runs->latest, store->partitions * sizeof(struct run));
    tally_add(&store->tally, tally);
    return work_file_check_taken(file, error);
}

static xorpack_status check_list(const struct plan *plan, xorpack_builder *builder, enum list list,
                                 struct work_file *file, xorpack_error *error) {
    struct store *store;
    struct scan scan = {0};
    if (!builder->lists[list].hashes) return XORPACK_OK;
    TRY(store_create(&store, &builder->workspace, plan_partition_bits(plan), EVERY_HASH, error));
    xorpack_status status = attach_runs(store, file, error);
    if (!status) status = store_scan(store, EVERY_HASH, &scan, error);
    buffer_free(&scan.buffer);
    store_free(store);
    for (size_t i = 0; i < plan->feeds->count; i++)
        if (plan->feeds->items[i]->list == list) take_totals(file);
    return status;
}

static xorpack_status check_file(const struct plan *plan, xorpack_builder *builder,
                                 const struct task_file *name, xorpack_error *error) {
    struct work_file file;
    xorpack_status status =
        work_file_open(&file, name->path.text, name->owner, name->remedy, error);
    for (size_t i = 0; !status && i < COUNT_OF(shared_lists); i++)
        status = check_list(plan, builder, shared_lists[i], &file, error);
    work_file_close(&file);
    return status;
}

xorpack_status partition_task(const struct plan *plan, xorpack_builder *builder, unsigned task,
                              bool *worked, xorpack_error *error) {
    const struct task_file name = plan_task_file(plan, STEP_PARTITION, task);
    const struct key_rule *rule = &builder->options.rule;
    TRY(read_excluded(plan, builder, error));
    xorpack_status status = check_file(plan, builder, &name, error);
    *worked = status == XORPACK_ERROR_DAMAGED;
    /* Even a task that is done tells of inputs that have changed. */
    if (!*worked)
        return status ? status : plan_open_feeds(plan, LIST_MEMBERS, task, plan->tasks, error);

    struct staged_file file;
    struct note note = {0};
    status = staged_open(&file, name.path.text, mode_for_seed(rule), error);
    for (size_t i = 0; !status && i < COUNT_OF(shared_lists); i++)
        status = partition_list(plan, builder, shared_lists[i], task, &file, &note, error);
    if (!status) status = exclusions_check(&builder->exclusions, rule, &builder->workspace, error);
    if (!status) status = work_file_seal(&file, name.owner, &note, error);
    buffer_free(&note.bytes);
    staged_close(&file);
    return status;
}

static xorpack_status count_share(xorpack_builder *builder, struct feed *feed, unsigned task,
                                  const struct source_totals *share, xorpack_error *error) {
    unsigned *length = &builder->options.rule.digest_length, found = share->rule.digest_length;
    if (!*length) *length = found;
    if (found && found != *length)
        return error_set(
            error, XORPACK_ERROR_ARGUMENT,
            "task %u read keys of %u hex digits, and an earlier task keys of %u; mend the "
            "input, or plan with " SETTING_IS("keys", "nocase"),
            task, 2 * found, 2 * *length);
    struct source_totals *totals = &feed->totals;
    lists_count(builder, feed->list, share);
    feed->was_read = true;
    totals->keys += share->keys;
    totals->empty += share->empty;
    totals->skipped += share->skipped;
    totals->bad += share->bad;
    size_t used = strlen(totals->notes);
    if (used + strlen(share->notes) < sizeof totals->notes)
        stpcpy(totals->notes + used, share->notes);
    return XORPACK_OK;
}

static xorpack_status load_lists(const struct plan *plan, xorpack_builder *builder, unsigned task,
                                 struct work_file *file, xorpack_error *error) {
    for (const enum list *list = shared_lists; list < shared_lists + COUNT_OF(shared_lists);
         list++) {
        if (builder->lists[*list].hashes)
            TRY(attach_runs(builder->lists[*list].hashes, file, error));
        for (size_t i = 0; i < plan->feeds->count; i++) {
            if (plan->feeds->items[i]->list != *list) continue;
            struct source_totals share = take_totals(file);
            TRY(count_share(builder, plan->feeds->items[i], task, &share, error));
        }
    }
    return work_file_check_taken(file, error);
}

xorpack_status partitions_load(const struct plan *plan, xorpack_builder *builder,
                               xorpack_error *error) {
    struct rlimit files; /* every task's file stays open */
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    TRY(read_excluded(plan, builder, error));
    uint64_t runs = (uint64_t)plan->tasks * (1u + builder->lists[LIST_UNIVERSE].given)
                    << plan_partition_bits(plan);
    TRY(stores_reserve_beside(&builder->workspace, runs * sizeof(struct run), error));

    for (unsigned task = 0; task < plan->tasks; task++) {
        const struct task_file name = plan_task_file(plan, STEP_PARTITION, task);
        struct work_file file;
        xorpack_status status =
            work_file_open(&file, name.path.text, name.owner, name.remedy, error);
        if (!status) status = load_lists(plan, builder, task, &file, error);
        work_file_close(&file);
        TRY(status);
    }
    for (size_t i = 0; i < plan->feeds->count; i++)
        TRY(feed_check_totals(plan->feeds->items[i], error));
    return XORPACK_OK;
}
