/* Splitters: from whole records to batches of keys. Each takes text that ends in a newline,
 * followed by TEXT_PADDING bytes with no newline among them. */
#pragma once

#include "formats/source/text/dialect.h"

#include <inttypes.h>
#include <stdio.h>

enum { BATCH_KEYS = 1024 };

struct key_batch {
    size_t count;
    const char *keys[BATCH_KEYS];
    size_t lengths[BATCH_KEYS];
    const char *rows[BATCH_KEYS];     /* where each key's record starts... */
    const char *row_ends[BATCH_KEYS]; /* ...and the newline that ends it */
};

struct splitter {
    const struct dialect *dialect;
    const char *at, *end; /* what is left */
    char *scratch;        /* for unescaped keys: as large as the text */
    char problem[600];    /* set when the record at `at` is bad; the batch holds those before it */
};

#define splitter_refuse(splitter, ...)                                                             \
    (void)snprintf((splitter)->problem, sizeof(splitter)->problem, __VA_ARGS__)

KERNEL_DECLARE(void, split_lines, struct splitter *splitter, struct key_batch *batch);
KERNEL_DECLARE(void, split_table, struct splitter *splitter, struct key_batch *batch);
KERNEL_DECLARE(void, split_json, struct splitter *splitter, struct key_batch *batch);

struct line_ends {
    size_t newlines;
    bool any_return;
};
KERNEL_DECLARE(struct line_ends, survey_line_ends, struct text text);

static inline size_t count_lines(struct text text) {
    return KERNEL_PICK(survey_line_ends)(text).newlines;
}

/* An error that names the line of `row`, in text that starts at `first` on line `first_line`. */
static inline xorpack_status refuse_at_row(const char *name, const char *first, uint64_t first_line,
                                           const char *row, const char *problem,
                                           xorpack_error *error) {
    uint64_t line = first_line + count_lines(text_between(first, row));
    return error_set(error, BAD_INPUT, "%s:%" PRIu64 ": %s", name, line, problem);
}

/* These two take any text with TEXT_PADDING readable bytes after it. The first is false if every CR
 * has a newline after it. */
KERNEL_DECLARE(bool, has_lone_return, struct text text);

/* The length of the whole records that the text starts with. */
KERNEL_DECLARE(size_t, whole_records, const struct dialect *dialect, struct text text);

static inline void batch_add(struct key_batch *batch, struct text key, const char *row,
                             const char *row_end) {
    batch->keys[batch->count] = key.bytes;
    batch->lengths[batch->count] = key.length;
    batch->rows[batch->count] = row;
    batch->row_ends[batch->count++] = row_end;
}
