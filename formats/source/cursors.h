/* Shares a listing's files out among cursors. Each prefers a file of its own, so that files are
 * decompressed side by side, and helps with another's once none is left. */
#pragma once

#include "formats/source/chunker.h"

#include <sys/queue.h>

struct open_file;

/* All that is needed to read the files once. */
struct file_reading {
    /* Set by the caller, who zeroes the rest: */
    struct reading_rules rules;
    const struct listing *listing; /* NULL to read `pipe` instead */
    struct byte_range share;       /* of the files end to end, with one byte more after each */
    int pipe;
    const char *pipe_name;

    _Atomic uint64_t progress;
    _Atomic bool settled;
    struct turn flush_turn;
    pthread_mutex_t lock; /* for all that follows, and each open_file but its chunker */
    LIST_HEAD(, open_file) open;
    struct listed_file listed;
    uint64_t files_begun, listed_offset, next_sequence;
    bool all_begun, pipe_drained;
    struct source_totals totals;
    struct skipped skipped;
    uint64_t first_key_order, error_order;
    xorpack_error error;
};

/* What one cursor and the file that it opens may take. */
uint64_t file_cursor_memory(void);

void file_reading_begin(struct file_reading *reading, const struct read_options *options);

/* As in struct source_kind. */
struct cursor *file_cursor_join(struct file_reading *reading, struct sink sink);
bool file_cursor_step(struct cursor *cursor);
void file_cursor_leave(struct cursor *cursor);

/* The earliest error in the input, once all cursors have left. */
xorpack_status file_reading_result(const struct file_reading *reading, xorpack_error *error);
