/* A file of the work directory: a body, a note that describes it, and a trailer that seals the
 * note. Notes are structs as they lie in memory, so only the same build of xorpack reads them. */
#pragma once

#include "merge/buffer.h"
#include "merge/output.h"

/* Appends note and trailer. `owner` says which plan, step and task the file belongs to. */
void sealed_finish(struct output *output, uint64_t owner, const struct buffer *note);

struct sealed {
    int fd;
    struct buffer note;
    size_t taken;
};

/* Returns NULL, or what is wrong with the file: "is missing", for one. Close it either way. */
const char *sealed_open(struct sealed *sealed, const char *path, uint64_t owner);
void sealed_close(struct sealed *sealed);

/* The next part of the note, which may be unaligned. */
const void *sealed_take(struct sealed *sealed, size_t size);
void sealed_copy(struct sealed *sealed, void *into, size_t size);

/* Strings may be NULL. Those taken last as long as the note. */
void note_put_text(struct buffer *note, const char *text);
const char *sealed_take_text(struct sealed *sealed);
