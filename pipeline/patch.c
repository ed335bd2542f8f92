#include "pipeline/build.h"
#include "pipeline/corrections.h"
#include "pipeline/progress.h"

static void require_patchable(const struct job *job, const struct stored *base) {
    unsigned missing = base->index.flags & ~job_flags(job);
    if (missing & (INDEX_PATCH | INDEX_PATCHED))
        fatal(EXIT_REFUSED,
              "%s is a patch or has one applied; a patch is always made against a full bundle",
              base->name.text);
    if (missing)
        fatal(EXIT_REFUSED, "%s was built with %s, so the patch needs that list as it is now",
              base->name.text, missing & INDEX_EXCLUDE ? "--exclude" : "--universe");
}

static void require_built_from(const struct stored *base, struct tally old) {
    if (tally_equal(old, base->index.listed) || tally_equal(old, base->index.members)) return;
    fatal(EXIT_REFUSED,
          "--old is not the set that %s was built from: it has %s keys, and that set had %s%s",
          base->name.text, figure_count(old.count).text,
          figure_count(base->index.listed.count).text,
          old.count == base->index.listed.count ? ", some of them different" : "");
}

void patch_run(struct job *job, const struct stored *base, const struct keys *old_keys) {
    struct report *report = &job->report;
    require_patchable(job, base);
    struct store *old = store_create(&job->machine, BUCKET_BITS);
    partition(old_keys, &job->rule, old);
    job_partition(job);

    struct promises promises = {.no = job_unwanted(job)};
    struct sieved gone = sieve_run(
        (struct sieve){.from = old, .except = job->lists[LIST_MEMBERS], .into = promises.no});
    require_built_from(base, gone.from);
    store_free(old);
    promises.maybe = job_kept(job);
    struct tally members = job->kept ? job->kept->tally : gone.except;
    promises.maybe_count = members.count;

    struct writer writer;
    writer_open(&writer, job->output, FILE_BUNDLE);
    writer.stored.index.flags = INDEX_PATCH;
    writer.stored.index.base_id = base->index.id;
    corrections_write(&writer, base, &promises, report);
    store_free(promises.no);

    index_describe(&base->index, &report->result);
    report->is_patch = true;
    report->base_size = base->size;
    report->removed = gone.kept.count;
    report->added = gone.except.count - (gone.from.count - gone.kept.count);
    job_commit(job, &writer, gone.except, members);
}
