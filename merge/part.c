#include "merge/part.h"

_Static_assert(sizeof(struct frame) == 48 && sizeof(struct shard) == 16,
               "these are stored as they are, so a change needs a new WORK_FORMAT");

void part_describe(const struct layer *layer, uint64_t first_frame, uint64_t end_frame,
                   struct note *note) {
    const uint64_t frames = end_frame - first_frame;
    const unsigned run_bits = layer_run_bits(layer);
    note_put_word(note, first_frame);
    note_put_word(note, frames);
    note_put(note, &layer->keys, sizeof layer->keys);
    note_put(note, layer->frames + first_frame, frames * sizeof *layer->frames);
    note_put(note, layer->shards + (first_frame << run_bits),
             (frames << run_bits) * sizeof *layer->shards);
}

static xorpack_status join_frame(const struct work_file *part, struct frame *frame,
                                 struct writer *writer, struct buffer *bytes,
                                 xorpack_error *error) {
    if (!frame->stored_size) return XORPACK_OK; /* one of its shards failed */
    TRY(buffer_reserve(bytes, frame->stored_size, error));
    TRY(file_read_at(part->fd, part->path.text, frame->stored_offset, bytes->bytes,
                     frame->stored_size, error));
    if (checksum(bytes->bytes, frame->stored_size) != frame->stored_checksum)
        return work_file_fault(part, "is damaged", error);
    if (!writer) return XORPACK_OK;
    frame->stored_offset = writer->file.size;
    return staged_append(&writer->file, bytes->bytes, frame->stored_size, error);
}

xorpack_status part_join(struct work_file *part, struct layer *layer, struct writer *writer,
                         xorpack_error *error) {
    const unsigned run_bits = layer_run_bits(layer);
    uint64_t first = work_file_take_word(part), frames = work_file_take_word(part);
    struct tally keys;
    if (first > layer_frames(layer) || frames > layer_frames(layer) - first)
        return work_file_fault(part, "is damaged", error);
    work_file_take(part, &keys, sizeof keys);
    work_file_take(part, layer->frames + first, frames * sizeof *layer->frames);
    work_file_take(part, layer->shards + (first << run_bits),
                   (frames << run_bits) * sizeof *layer->shards);
    tally_add(&layer->keys, keys);

    struct buffer bytes = {0};
    xorpack_status status = work_file_check_taken(part, error);
    for (uint64_t i = first; !status && i < first + frames; i++)
        status = join_frame(part, &layer->frames[i], writer, &bytes, error);
    buffer_free(&bytes);
    return status;
}
