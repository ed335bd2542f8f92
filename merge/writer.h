/* A bundle being written: prelude, frames layer by layer, index. */
#pragma once

#include "formats/bundle/stored.h"
#include "formats/io/staged.h"

/* It may start zeroed. */
struct writer {
    struct staged_file file;
    struct stored stored; /* the layers so far, which can be read back */
};

/* Close it whatever the status. */
xorpack_status writer_open(struct writer *writer, const char *path, mode_t mode,
                           xorpack_error *error);

/* Discards the file unless it was committed. */
void writer_close(struct writer *writer);

/* Adds a layer like `shape`, whose shards and frames are the caller's to fill. */
xorpack_status writer_add_layer(struct writer *writer, struct layer shape, struct layer **layer,
                                xorpack_error *error);
xorpack_status writer_drop_layers(struct writer *writer, xorpack_error *error);

/* Writes the index, and replaces `stored` with what a reader makes of the file. The caller commits.
 */
xorpack_status writer_seal(struct writer *writer, xorpack_error *error);

/* Writes the two ends of a file whose frames are in place: its prelude and its tail. */
xorpack_status index_write(const struct index *index, struct staged_file *file,
                           xorpack_error *error);
