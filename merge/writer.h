/* A bundle or an image being written: prelude, frames layer by layer, index. */
#pragma once

#include "formats/bundle/stored.h"
#include "merge/output.h"

struct writer {
    struct output output;
    struct stored stored; /* the layers so far, which can be read back */
};

void writer_open(struct writer *writer, const char *path, enum file_kind kind);

/* Adds a layer like `shape`, whose shards and frames are the caller's to fill. */
struct layer *writer_add_layer(struct writer *writer, struct layer shape);
void writer_drop_layers(struct writer *writer);

/* Writes the index, and replaces `stored` with what a reader makes of the file. */
void writer_seal(struct writer *writer);
void writer_commit(struct writer *writer);

/* Writes the image of a filter, with a patch applied unless that is NULL. It is read-only. */
void image_write(const struct stored *base, const struct stored *patch, const char *path,
                 unsigned threads);
