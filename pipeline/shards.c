#include "pipeline/shards.h"

#include "formats/bundle/cascade.h"
#include "formats/bundle/frame.h"

#include <inttypes.h>

struct worker {
    struct shard_builder builder;
    struct buffer *scratch, *stored, table;
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    /* Of the unit in hand: */
    uint64_t first_frame, end_frame, retries;
    struct tally distinct;
    struct buffer failures;
};

struct layer layer_shape(enum role role, const struct recipe *recipe, uint64_t keys) {
    unsigned shard_bits = sizing_shard_bits(recipe->layout, keys);
    return (struct layer){.role = role,
                          .layout = recipe->layout,
                          .bits = recipe->bits,
                          .shard_bits = shard_bits,
                          .frame_bits = sizing_frame_bits(recipe->layout, shard_bits),
                          .seed = (uint16_t)recipe->layer_seed};
}

static void *scratch_room(void *worker, size_t size) {
    return buffer_room(((struct worker *)worker)->scratch, size);
}
static uint8_t *table_room(void *worker, size_t size) {
    return buffer_room(&((struct worker *)worker)->table, size);
}

/* Appends the shard's table to the frame's, or its attempts to the failures. */
static bool build_shard(const struct shards_job *job, struct worker *worker, uint64_t number,
                        struct leaf leaf) {
    struct shard_outcome outcome;
    shard_build(&worker->builder, &job->recipe,
                (struct shard_keys){.hashes = leaf.hashes, .count = leaf.count}, &outcome);
    tally_add(&worker->distinct, tally_of(leaf.hashes, outcome.keys));
    worker->retries += outcome.attempt_count - 1;
    job->layer->shards[number] = outcome.shard;
    if (outcome.built)
        worker->table.size +=
            shard_table_size(job->recipe.layout, job->recipe.bits, &outcome.shard);
    for (unsigned i = 0; !outcome.built && i < outcome.attempt_count; i++) {
        struct failed_attempt failure = {job->layer->seed, number, outcome.keys,
                                         outcome.attempts[i]};
        buffer_append(&worker->failures, &failure, sizeof failure);
    }
    return outcome.built;
}

/* The keys are checked against what comes back out of the compressed bytes, with the readers' own
 * decoder and probe, and the checksums are of what was checked. */
static void store_frame(const struct layer *layer, struct worker *worker, uint64_t number,
                        const struct leaf *leaves) {
    struct frame *frame = &layer->frames[number];
    uint8_t *table = worker->table.bytes;
    frame->table_size = worker->table.size;
    uint8_t *scratch = buffer_room(worker->scratch, frame_scratch_size(layer, frame->table_size));
    uint8_t *stored = buffer_room(worker->stored, frame_stored_bound(layer, frame->table_size));
    frame->stored_size =
        frame_encode(worker->compressor, layer, table, frame->table_size, scratch, stored);
    if (!frame->stored_size) must_have(NULL);
    frame->stored_checksum = checksum(stored, frame->stored_size);
    worker->stored->size += frame->stored_size;

    struct shard run[1 << MAX_FRAME_SHARD_BITS];
    struct filter filter = layer_frame_filter(layer, number, table, run);
    bool sound = !frame_decode(worker->decompressor, layer, stored, frame->stored_size, scratch,
                               table, frame->table_size);
    frame->table_checksum = checksum(table, frame->table_size);
    for (uint64_t i = 0; sound && i < power_of_two(layer_run_bits(layer)); i++)
        sound = shard_count_matches(&filter, leaves[i].hashes, leaves[i].count) == leaves[i].count;
    if (!sound)
        fatal(EXIT_SYSTEM,
              "frame %" PRIu64
              " failed the check of its keys, so nothing was written; check the machine's memory",
              number);
}

static void visit(void *context, void *state, struct unit *unit) {
    const struct shards_job *job = context;
    struct worker *worker = state;
    if (!worker->compressor) {
        worker->builder = (struct shard_builder){scratch_room, table_room, worker, 0};
        worker->scratch = unit->scratch;
        worker->stored = &unit->written;
        worker->compressor = must_have(ZSTD_createCCtx());
        worker->decompressor = must_have(ZSTD_createDCtx());
    }
    unsigned run_bits = layer_run_bits(job->layer);
    worker->first_frame = unit->first_leaf >> run_bits;
    worker->end_frame = (unit->first_leaf + unit->leaf_count) >> run_bits;
    for (uint64_t frame = worker->first_frame; frame < worker->end_frame; frame++) {
        const struct leaf *leaves = unit->leaves[0] + ((frame << run_bits) - unit->first_leaf);
        bool built = true;
        worker->table.size = 0;
        for (uint64_t i = 0; i < power_of_two(run_bits); i++)
            built &= build_shard(job, worker, (frame << run_bits) + i, leaves[i]);
        if (built) store_frame(job->layer, worker, frame, leaves);
    }
}

static void commit(void *context, void *state) {
    struct shards_job *job = context;
    struct worker *worker = state;
    for (uint64_t frame = worker->first_frame, offset = job->output->size;
         frame < worker->end_frame; frame++) {
        job->layer->frames[frame].stored_offset = offset;
        offset += job->layer->frames[frame].stored_size;
    }

    tally_add(&job->layer->keys, worker->distinct);
    job->report->retries += worker->retries;
    buffer_append(&job->report->failures, worker->failures.bytes, worker->failures.size);
    worker->failures.size = worker->retries = 0;
    worker->distinct = (struct tally){0};
}

static void dismiss(void *state) {
    struct worker *worker = state;
    ZSTD_freeCCtx(worker->compressor);
    ZSTD_freeDCtx(worker->decompressor);
    buffer_free(&worker->table);
    buffer_free(&worker->failures);
}

uint64_t shards_worker_memory(const struct layer *layer, uint64_t keys) {
    enum { PEELING_BYTES_A_KEY = 30, ZSTD_BYTES = 2 << 20 };
    return (keys >> layer->shard_bits) * PEELING_BYTES_A_KEY +
           (keys >> layer->frame_bits) * layer->bits / 6 + ZSTD_BYTES;
}

bool shards_build(struct shards_job *job) {
    const struct layer *layer = job->layer;
    struct sweep sweep = {
        .phase = "building",
        .stores = {job->keys},
        .range = range_of_prefixes(job->first_frame, job->end_frame, layer->frame_bits),
        .leaf_bits = layer->shard_bits,
        .group_bits = layer->frame_bits,
        .distinct = job->distinct,
        .worker_memory = shards_worker_memory(layer, job->distinct),
        .bytes_per_key = layer->bits / 8 + 1,
        .context = job,
        .worker_size = sizeof(struct worker),
        .visit = visit,
        .commit = commit,
        .output = job->output,
        .dismiss = dismiss,
    };
    bool fitted = sweep_run(&sweep);
    job->seen = sweep.seen[0];
    return fitted;
}
