#include "pipeline/build.h"

#include "pipeline/corrections.h"
#include "pipeline/shards.h"

void build_run(struct job *job) {
    struct writer writer;
    job_partition(job);
    writer_open(&writer, job->output, FILE_BUNDLE);
    build_finish(job, &writer, base_build(job, &writer, base_key_count(job), 0, 1));
}

static uint64_t count_exactly(const struct job *job) {
    return sieve_run((struct sieve){.from = job->lists[LIST_MEMBERS]}).kept.count;
}

/* An estimate saves a pass over the keys. It stands unless it is off by half, as only chosen keys
 * make it, or gives another width. */
static bool misleads(const struct job *job, uint64_t estimate, uint64_t exact) {
    return estimate / 2 > exact || exact / 2 > estimate ||
           (job->wanted_rate > 0 && bits_for_rate(job->wanted_rate, exact) != job->recipe.bits);
}

uint64_t base_key_count(struct job *job) {
    const struct store *members = job->lists[LIST_MEMBERS];
    uint64_t estimate = store_estimate(members);
    return estimate / 2 > members->tally.count ? count_exactly(job) : estimate;
}

struct layer *base_add(struct job *job, struct writer *writer, uint64_t sized_for) {
    if (job->wanted_rate > 0) job->recipe.bits = bits_nearest_rate(job->wanted_rate, sized_for);
    struct layer *layer = writer_add_layer(writer, layer_shape(ROLE_BASE, &job->recipe, sized_for));
    job->machine.held += index_memory(&writer->stored.index);
    return layer;
}

/* If the share is the whole set, the job keeps what is left of it for the corrections. */
static struct base_totals base_build_excluding(struct job *job, struct shards_job *shards,
                                               bool whole) {
    struct range range =
        range_of_prefixes(shards->first_frame, shards->end_frame, shards->layer->frame_bits);
    struct sieve sieve = {
        .from = shards->keys, .except = job->lists[LIST_EXCLUDE], .range = &range};
    struct sieved sieved;
    store_free(job->kept);
    shards->keys = sieve_to_store(sieve, &sieved);
    job->kept = whole ? shards->keys : NULL;
    bool fitted = shards_build(shards);
    if (fitted) require_none_lost(sieved.kept, shards->layer->keys);
    if (!whole) store_free(shards->keys);
    return (struct base_totals){shards->distinct, sieved.seen, sieved.from, !fitted};
}

struct base_totals base_build(struct job *job, struct writer *writer, uint64_t sized_for,
                              unsigned task, unsigned tasks) {
    struct layer *layer = base_add(job, writer, sized_for);
    struct shards_job shards = {
        .keys = job->lists[LIST_MEMBERS],
        .distinct = sized_for,
        .recipe = job->recipe,
        .layer = layer,
        .first_frame = share_start(layer_frames(layer), task, tasks),
        .end_frame = share_start(layer_frames(layer), task + 1, tasks),
        .output = &writer->output,
        .report = &job->report,
    };
    if (job->lists[LIST_EXCLUDE]) return base_build_excluding(job, &shards, tasks == 1);
    bool fitted = shards_build(&shards);
    return (struct base_totals){sized_for, shards.seen, layer->keys, !fitted};
}

void build_finish(struct job *job, struct writer *writer, struct base_totals base) {
    uint64_t exact = base.too_skewed ? count_exactly(job) : base.listed.count;
    if (misleads(job, base.sized_for, exact)) {
        job->machine.held -= index_memory(&writer->stored.index);
        writer_drop_layers(writer);
        job->report.retries = job->report.failures.size = 0;
        base = base_build(job, writer, exact, 0, 1);
    }
    if (base.too_skewed) fatal_too_skewed();
    require_none_lost(job->lists[LIST_MEMBERS]->tally, base.seen);
    job->report.duplicates = job->report.keys_read - base.listed.count;
    report_require_built(&job->report);

    struct tally members = writer->stored.index.layers[0].keys;
    if (job_flags(job)) {
        struct promises promises = {job_kept(job), job_unwanted(job), members.count};
        corrections_write(writer, NULL, &promises, &job->report);
        store_free(promises.no);
    }
    job_commit(job, writer, base.listed, members);
}
