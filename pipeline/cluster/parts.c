/* A shard task's file is a part: its frames as they will stand in the bundle. The note has a
 * `struct part`, the frames' entries, the shards' entries and the failures. */
#include "pipeline/build.h"
#include "pipeline/cluster/steps.h"

struct part {
    struct base_totals totals;
    struct tally keys;
    uint64_t first_frame, frames, shards, retries, failures_size;
};

/* Reads a frame of the part into `buffer`, and says whether it is as it was written. A frame with a
 * failed shard was never written. */
static bool read_frame(const struct sealed *sealed, const struct task_file *file,
                       const struct frame *frame, struct buffer *buffer) {
    read_exactly(sealed->fd, file->path, frame->stored_offset,
                 buffer_room(buffer, frame->stored_size), frame->stored_size);
    return !frame->stored_size ||
           checksum(buffer->bytes, frame->stored_size) == frame->stored_checksum;
}

/* A part that ran out of memory is built again, since the task may have been given more. */
static bool is_whole(const struct task_file *file) {
    struct sealed sealed;
    struct part part = {0};
    struct buffer buffer = {0};
    bool whole = !sealed_open(&sealed, file->path, file->owner);
    if (whole) sealed_copy(&sealed, &part, sizeof part);
    for (uint64_t i = 0; whole && i < part.frames; i++) {
        struct frame frame;
        sealed_copy(&sealed, &frame, sizeof frame);
        whole = read_frame(&sealed, file, &frame, &buffer);
    }
    buffer_free(&buffer);
    sealed_close(&sealed);
    return whole && !part.totals.too_skewed;
}

static void write_part(const struct plan *plan, struct job *job, unsigned task,
                       const struct task_file *file) {
    struct writer writer;
    struct part part = {0};
    partitions_load(plan, job);
    writer_open(&writer, file->path, FILE_BUNDLE);
    part.totals = base_build(job, &writer, base_key_count(job), task, plan->tasks);

    const struct layer *layer = &writer.stored.index.layers[0];
    part.keys = layer->keys;
    part.first_frame = share_start(layer_frames(layer), task, plan->tasks);
    part.frames = part.totals.too_skewed
                      ? 0
                      : share_start(layer_frames(layer), task + 1, plan->tasks) - part.first_frame;
    part.shards = part.frames << layer_run_bits(layer);
    part.retries = job->report.retries;
    part.failures_size = job->report.failures.size;

    struct buffer note = {0};
    buffer_append(&note, &part, sizeof part);
    buffer_append(&note, layer->frames + part.first_frame, part.frames * sizeof *layer->frames);
    buffer_append(&note, layer->shards + (part.first_frame << layer_run_bits(layer)),
                  part.shards * sizeof *layer->shards);
    buffer_append(&note, job->report.failures.bytes, part.failures_size);
    sealed_finish(&writer.output, file->owner, &note);
    output_commit(&writer.output);
    index_free(&writer.stored.index);
    buffer_free(&note);
}

/* Failed shards are no failure of the task: merge must still run, to report them all. */
bool step_shard(const struct plan *plan, struct job *job, unsigned task) {
    struct task_file file = task_file_of(plan, STEP_SHARD, task);
    bool needed = !is_whole(&file);
    if (needed) write_part(plan, job, task, &file);
    task_file_free(&file);
    return needed;
}

static void join_part(struct job *job, struct writer *writer, struct base_totals *totals,
                      const struct task_file *file) {
    struct sealed sealed;
    struct part part;
    struct buffer buffer = {0};
    task_file_open(file, &sealed);
    sealed_copy(&sealed, &part, sizeof part);
    if (!writer->stored.index.layer_count)
        base_add(job, writer, totals->sized_for = part.totals.sized_for);
    if (part.totals.sized_for != totals->sized_for)
        fatal(EXIT_REFUSED, "%s was built from other keys; delete it and %s", show(file->path).text,
              file->remedy);

    struct layer *layer = &writer->stored.index.layers[0];
    struct frame *frames = layer->frames + part.first_frame;
    sealed_copy(&sealed, frames, part.frames * sizeof *frames);
    sealed_copy(&sealed, layer->shards + (part.first_frame << layer_run_bits(layer)),
                part.shards * sizeof *layer->shards);
    for (struct frame *frame = frames; frame < frames + part.frames; frame++) {
        if (!read_frame(&sealed, file, frame, &buffer))
            fatal(EXIT_REFUSED, "%s is damaged; %s", show(file->path).text, file->remedy);
        frame->stored_offset = writer->output.size;
        output_append(&writer->output, buffer.bytes, frame->stored_size);
    }
    buffer_append(&job->report.failures, sealed_take(&sealed, part.failures_size),
                  part.failures_size);
    job->report.retries += part.retries;
    tally_add(&layer->keys, part.keys);
    tally_add(&totals->seen, part.totals.seen);
    tally_add(&totals->listed, part.totals.listed);
    totals->too_skewed |= part.totals.too_skewed;
    buffer_free(&buffer);
    sealed_close(&sealed);
}

void step_merge(const struct plan *plan, struct job *job) {
    struct writer writer;
    struct base_totals totals = {0};
    partitions_load(plan, job);
    writer_open(&writer, job->output, FILE_BUNDLE);
    for (unsigned task = 0; task < plan->tasks; task++) {
        struct task_file file = task_file_of(plan, STEP_SHARD, task);
        join_part(job, &writer, &totals, &file);
        task_file_free(&file);
    }
    build_finish(job, &writer, totals);
}
