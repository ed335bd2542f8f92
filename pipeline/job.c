#include "pipeline/job.h"

#include "merge/writer.h"
#include "pipeline/guard.h"
#include "pipeline/progress.h"
#include "pipeline/sieve.h"

#include <stdlib.h>

static void guard_output(const struct job *job, const struct input_list *more, const char *path,
                         enum product product) {
    if (!path || (product == PRODUCT_REPORT && !strcmp(path, "-"))) return;
    for (int list = 0; list < LISTS; list++) guard_inputs(path, &job->keys[list].files);
    if (more) guard_inputs(path, more);
    guard_foreign(path, product, job->force);
    struct output trial; /* better to fail now than after the night's work */
    output_open(&trial, path, 0600);
    output_abandon(&trial);
}

static void require_one_stdin(const struct job *job, const struct input_list *more) {
    unsigned uses = 0;
    for (int list = 0; list < LISTS + !!more; list++) {
        const struct input_list *files = list < LISTS ? &job->keys[list].files : more;
        for (size_t i = 0; i < files->count; i++) uses += input_is_stdin(&files->files[i]);
    }
    if (uses > 1) fatal(EXIT_REFUSED, "'-' is given twice, but stdin can be read only once");
}

void job_begin(struct job *job, const struct input_list *more) {
    guard_distinct(job->output, job->save_hashes);
    guard_distinct(job->output, job->report.path);
    guard_distinct(job->save_hashes, job->report.path);
    guard_output(job, more, job->report.path, PRODUCT_REPORT);
    job->report.recipe = job->recipe;
    report_begin(&job->report);
    guard_output(job, more, job->output, PRODUCT_FILTER);
    guard_output(job, more, job->save_hashes, PRODUCT_HASHES);
    require_one_stdin(job, more);

    struct stat tmp;
    if (!job->machine.tmp)
        job->machine.tmp = job->default_tmp = directory_of(job->output ? job->output : ".");
    if (stat(job->machine.tmp, &tmp) || !S_ISDIR(tmp.st_mode))
        fatal(EXIT_REFUSED, "--tmp %s is not a directory", show(job->machine.tmp).text);
    machine_settle(&job->machine);
}

void job_free(struct job *job) {
    for (int list = 0; list < LISTS; list++) {
        input_list_free(&job->keys[list].files);
        store_free(job->lists[list]);
    }
    store_free(job->kept);
    buffer_free(&job->report.failures);
    free(job->default_tmp);
}

void job_note_members(struct job *job, const struct reader_totals *totals) {
    if (!job->report.keys_read) job->report.first_key = totals->first_key;
    job->report.keys_read += totals->keys.count;
    job->report.empty += totals->empty;
}

void job_partition(struct job *job) {
    for (int list = 0; list < LISTS; list++) {
        if (!job->keys[list].given) continue;
        job->lists[list] = store_create(&job->machine, BUCKET_BITS);
        struct reader_totals totals = partition(&job->keys[list], &job->rule, job->lists[list]);
        if (list == LIST_MEMBERS) job_note_members(job, &totals);
    }
}

unsigned job_flags(const struct job *job) {
    return (job->keys[LIST_EXCLUDE].given ? INDEX_EXCLUDE : 0u) |
           (job->keys[LIST_UNIVERSE].given ? INDEX_UNIVERSE : 0u);
}

struct store *job_kept(struct job *job) {
    if (!job->lists[LIST_EXCLUDE]) return job->lists[LIST_MEMBERS];
    if (!job->kept)
        job->kept = sieve_to_store(
            (struct sieve){.from = job->lists[LIST_MEMBERS], .except = job->lists[LIST_EXCLUDE]},
            NULL);
    return job->kept;
}

struct store *job_unwanted(struct job *job) {
    struct store *members = job->lists[LIST_MEMBERS],
                 *unwanted = store_create(&job->machine, members->bits);
    if (job->lists[LIST_EXCLUDE])
        sieve_run((struct sieve){.from = job->lists[LIST_EXCLUDE], .into = unwanted});
    if (job->lists[LIST_UNIVERSE])
        sieve_run(
            (struct sieve){.from = job->lists[LIST_UNIVERSE], .except = members, .into = unwanted});
    return unwanted;
}

void job_commit(struct job *job, struct writer *writer, struct tally listed, struct tally members) {
    struct report *report = &job->report;
    struct index *index = &writer->stored.index;
    index->flags |= job_flags(job);
    index->rule = job->rule;
    index->listed = listed;
    index->members = members;
    guard_emptying(job->output, members.count, job->force);
    writer_seal(writer);

    double base_rate = report->result.false_positive_rate;
    index_describe(index, &report->result);
    report->result.false_positive_rate += base_rate;
    report->size = writer->output.size;
    report->duplicates = report->keys_read - listed.count;
    report->excluded = listed.count - members.count;

    struct output saved; /* both files are complete before either appears */
    if (job->save_hashes) {
        guard_emptying(job->save_hashes, listed.count, job->force);
        output_open(&saved, job->save_hashes, 0666);
        store_save(job->lists[LIST_MEMBERS], &job->rule, &saved);
        output_sync(&writer->output);
        output_commit(&saved);
    }
    writer_commit(writer);
    report_finish(report, job->output);
}

unsigned bits_nearest_rate(double rate, uint64_t keys) {
    unsigned bits = MIN_BITS;
    while (bits < MAX_BITS && layer_rate(bits, max_u64(keys, 1)) > rate) bits++;
    return bits;
}

unsigned bits_for_rate(double rate, uint64_t keys) {
    double best = layer_rate(MAX_BITS, max_u64(keys, 1));
    if (best <= rate) return bits_nearest_rate(rate, keys);
    fatal(EXIT_REFUSED,
          "--fpr %g is out of reach: with %s keys, 32 bits and a 64-bit hash give %.3g", rate,
          figure_count(keys).text, best);
}
