/* A part is a run of one layer's frames, built by one task. Its work file has the frames as they
 * will stand in the bundle, so parts are joined without being compressed again. */
#pragma once

#include "merge/work_file.h"
#include "merge/writer.h"

/* Adds the entries of those frames and of their shards to the note. */
void part_describe(const struct layer *layer, uint64_t first_frame, uint64_t end_frame,
                   struct note *note);

/* Takes those entries from the note into the layer, and checks each frame. Unless `writer` is NULL,
 * the frames are appended to its file. */
xorpack_status part_join(struct work_file *part, struct layer *layer, struct writer *writer,
                         xorpack_error *error);
