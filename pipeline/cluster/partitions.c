/* A partition task's file is its spills. For each list that was given, the note has a `struct
 * listing` and then the pieces. */
#include "pipeline/cluster/steps.h"

#include "shard/shard.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

struct listing {
    struct reader_totals totals;
    uint64_t pieces_size;
};

struct task_file task_file_of(const struct plan *plan, enum step step, unsigned task) {
    const char *name = step == STEP_PARTITION ? "partition" : "shard";
    return (struct task_file){
        format("%s/%s-%04u", plan->work, name, task),
        format("rerun 'xorpack %s --task %u'", name, task),
        plan->id ^ scramble(2 * task + step + 1),
    };
}

void task_file_free(struct task_file *file) {
    free(file->path);
    free(file->remedy);
}

void task_file_open(const struct task_file *file, struct sealed *sealed) {
    const char *fault = sealed_open(sealed, file->path, file->owner);
    if (fault) fatal(EXIT_REFUSED, "%s %s; %s", show(file->path).text, fault, file->remedy);
}

static struct spill_file *attach(struct store *store, int fd, const struct task_file *file) {
    int copy = dup(fd);
    if (copy < 0) fatal_errno("open", file->path);
    return store_add_file(store, copy, format("%s", file->path), format("%s", file->remedy));
}

static struct reader_totals take_listing(struct sealed *sealed, const struct task_file *file,
                                         struct store *store) {
    struct listing listing;
    sealed_copy(sealed, &listing, sizeof listing);
    buffer_append(&attach(store, sealed->fd, file)->pieces,
                  sealed_take(sealed, listing.pieces_size), listing.pieces_size);
    tally_add(&store->tally, listing.totals.keys);
    return listing.totals;
}

static bool is_whole(const struct plan *plan, struct job *job, const struct task_file *file) {
    struct sealed sealed;
    bool whole = !sealed_open(&sealed, file->path, file->owner);
    for (int list = 0; whole && list < LISTS; list++) {
        if (!job->keys[list].given) continue;
        struct store *store = store_create(&job->machine, plan->bucket_bits);
        take_listing(&sealed, file, store);
        whole = spill_file_is_whole(store->files);
        store_free(store);
    }
    sealed_close(&sealed);
    return whole;
}

static void partition_list(const struct plan *plan, struct job *job, enum list list,
                           const struct task_file *file, struct output *output,
                           struct buffer *note) {
    struct store *store = store_create(&job->machine, plan->bucket_bits);
    struct spill_file *spills = store->only_file = attach(store, output->fd, file);
    struct listing listing = {0};
    spills->size = output->size;
    listing.totals = partition(&job->keys[list], &job->rule, store);
    listing.pieces_size = spills->pieces.size;
    output->size = spills->size;
    buffer_append(note, &listing, sizeof listing);
    buffer_append(note, spills->pieces.bytes, spills->pieces.size);
    store_free(store);
}

bool step_partition(const struct plan *plan, struct job *job, unsigned task) {
    struct task_file file = task_file_of(plan, STEP_PARTITION, task);
    bool needed = !is_whole(plan, job, &file);
    if (needed) {
        struct output output;
        struct buffer note = {0};
        output_open(&output, file.path, 0666);
        for (enum list list = 0; list < LISTS; list++)
            if (job->keys[list].given) partition_list(plan, job, list, &file, &output, &note);
        sealed_finish(&output, file.owner, &note);
        output_commit(&output);
        buffer_free(&note);
    }
    task_file_free(&file);
    return needed;
}

static void agree_on_digest_length(struct key_rule *rule, unsigned length, unsigned task) {
    if (!rule->digest_length) rule->digest_length = length;
    if (length && length != rule->digest_length)
        fatal(EXIT_REFUSED,
              "task %u read keys of %u hex digits, and an earlier task keys of %u; mend the input, "
              "or plan with --keys nocase",
              task, 2 * length, 2 * rule->digest_length);
}

void partitions_load(const struct plan *plan, struct job *job) {
    struct rlimit files; /* every task's file stays open */
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    for (int list = 0; list < LISTS; list++)
        if (job->keys[list].given)
            job->lists[list] = store_create(&job->machine, plan->bucket_bits);
    for (unsigned task = 0; task < plan->tasks; task++) {
        struct task_file file = task_file_of(plan, STEP_PARTITION, task);
        struct sealed sealed;
        task_file_open(&file, &sealed);
        for (int list = 0; list < LISTS; list++) {
            if (!job->lists[list]) continue;
            struct reader_totals totals = take_listing(&sealed, &file, job->lists[list]);
            agree_on_digest_length(&job->rule, totals.rule.digest_length, task);
            if (list == LIST_MEMBERS) job_note_members(job, &totals);
        }
        job->machine.held += sealed.note.size;
        sealed_close(&sealed);
        task_file_free(&file);
    }
}
