/* Splitters: from whole records to batches of keys. Each record gives a key, is counted as omitted,
 * or is a fault. */
#pragma once

#include "formats/source/text/dialect.h"

enum { SPLIT_KEYS = 1024 };

struct key_batch {
    size_t count;
    const char *keys[SPLIT_KEYS];
    size_t lengths[SPLIT_KEYS];
    const char *rows[SPLIT_KEYS], *row_ends[SPLIT_KEYS]; /* each key's record, less its newline */
};

static inline void batch_add(struct key_batch *batch, struct text key, const char *row,
                             const char *row_end) {
    size_t i = batch->count++;
    batch->keys[i] = key.bytes;
    batch->lengths[i] = key.length;
    batch->rows[i] = row;
    batch->row_ends[i] = row_end;
}

/* Why a line holds no key. */
enum omission {
    OMITTED_TITLE,
    OMITTED_HEADER,
    OMITTED_COMMENT,
    OMITTED_OWN_NAME,
    OMITTED_RULE,
    OMITTED_RARE,
    OMISSIONS
};

/* A record that cannot be read. */
struct fault {
    struct text row; /* its bytes are NULL while there is no fault */
    bool skippable;  /* it is just bad. Otherwise it casts doubt on how the whole file is read. */
    char problem[600];
};

/* What one pass over a text shows. */
struct survey {
    size_t newlines;
    bool any_return;
    bool any_odd_byte; /* one that a plain word does not hold, other than CR and LF */
};

/* A batch ends once its decoded keys take this much, and one more may take MAX_LINE. */
enum { DECODED_BATCH = 64 << 10, SCRATCH_SIZE = DECODED_BATCH + MAX_LINE + 1 };

struct splitter {
    const struct dialect *dialect;
    /* What is left. It ends in a newline or, in a JSON array, a comma. TEXT_PADDING zeros follow.
     */
    const char *at, *end;
    const char *judged_end; /* the lines before this must be words */
    bool has_odd_lines;
    bool opens_file, ends_file;
    char *scratch; /* SCRATCH_SIZE bytes for decoded keys */
    size_t scratch_used;
    uint64_t omitted[OMISSIONS];
    const char *first_omitted[OMISSIONS];
    struct fault fault; /* it ends a batch, and `at` is after its record */
};

static inline char *splitter_room(const struct splitter *splitter) {
    return splitter->scratch + splitter->scratch_used;
}

static inline bool splitter_must_pause(const struct splitter *splitter) {
    return splitter->fault.row.bytes || splitter->scratch_used >= DECODED_BATCH;
}

static inline void splitter_omit(struct splitter *splitter, enum omission why, const char *row) {
    if (!splitter->omitted[why]++ || row < splitter->first_omitted[why])
        splitter->first_omitted[why] = row;
}

/* These set the fault. They return false, for callers that return whether there is a key. */
PRINTF_LIKE(3) bool splitter_reject(struct splitter *splitter, struct text row, const char *, ...);
PRINTF_LIKE(3) bool splitter_stop(struct splitter *splitter, struct text row, const char *, ...);
bool splitter_stop_at_return(struct splitter *splitter, struct text row);
bool splitter_stop_at_backslash(struct splitter *splitter, struct text row);

/* Counts a comment, unless a CR in it may have ended a line. Returns false. */
bool splitter_omit_comment(struct splitter *splitter, struct text line);

/* Decodes a cell into the scratch, or sets the fault. */
bool splitter_decode(struct splitter *splitter, const struct syntax *syntax, struct text row,
                     struct cell cell, struct text *key);
