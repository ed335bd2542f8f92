/* A column of keys in the caller's memory: one description for packed strings, arrays of numbers
 * and Arrow arrays, and one decoder. Nothing here owns or copies the keys. */
#pragma once

#include "formats/source/source.h"

enum cell_type {
    CELL_NULL,
    CELL_TEXT,   /* an offset into `text`; one more follows the last cell */
    CELL_VIEW,   /* a length, then the text itself or its place in `view_buffers` */
    CELL_DIGEST, /* bytes that stand for their hex text */
    CELL_UUID,
    CELL_UNSIGNED,
    CELL_SIGNED,
    CELL_FLOAT
};

/* A bit for each cell from bit `first` on, clear for a null. Without `bits` there are no nulls. */
struct validity {
    const uint8_t *bits;
    uint64_t first;
};

struct cells {
    enum cell_type type;
    unsigned width; /* bytes in each */
    uint64_t count;
    const char *data; /* at any alignment */
    const char *text;
    const void *const *view_buffers;
    struct validity validity;
};

struct column {
    uint64_t first_row; /* of all that the caller gave, for messages */
    uint64_t rows;
    struct cells values; /* one for each row, unless there is a dictionary */
    bool has_dictionary;
    struct cells indices;     /* with a dictionary: each row's place in `values` */
    struct validity in_table; /* a table's row can be null as a whole */
};

static inline struct column column_of(enum cell_type type, unsigned width, const void *data,
                                      const void *text, size_t count) {
    return (struct column){
        .rows = count,
        .values = {.type = type, .width = width, .count = count, .data = data, .text = text}};
}

/* Columns of one type, each starting at the row where the one before it ends. */
struct chunks {
    const struct column *columns;
    size_t count;
    uint64_t first_row, end_row;
    bool more_may_follow;
    uint64_t memory; /* that is held for our sake, and so counts against the cap */
};

/* For progress: all the rows that there will be, or 0 if that is not known. */
static inline uint64_t chunks_total(const struct chunks *chunks) {
    return chunks->more_may_follow ? 0 : chunks->end_row;
}

enum { LONGEST_NUMBER = 40 /* a sign and 39 digits */ };

/* Consecutive rows, all as numbers or all as text. */
struct decoded {
    size_t count;
    const uint64_t *numbers; /* NULL if they are text */
    const char *keys[BATCH_KEYS];
    size_t lengths[BATCH_KEYS]; /* a null's is 0, so it is a blank key */
    size_t nulls;               /* among numbers, where a null's number means nothing */
    bool is_null[BATCH_KEYS];   /* set only if there are some */

    /* The decoder's working room: */
    uint64_t places[BATCH_KEYS]; /* in the column's values, for the rows that are not null */
    uint64_t own_numbers[BATCH_KEYS];
    char own_text[BATCH_KEYS * LONGEST_NUMBER];
};

/* Decodes at least one row, from `row` on and before `end_row`. Only the int rule gets numbers:
 * under any other, a number is its decimal text. A cell that can be no key ends the batch before
 * it, and fails the call that starts with it. */
xorpack_status chunks_decode(const struct chunks *chunks, xorpack_key_type type, uint64_t row,
                             uint64_t end_row, struct decoded *decoded, xorpack_error *error);

/* Refuses a type of cell that the rule could read in two ways. */
xorpack_status cells_suit_rule(const struct cells *cells, xorpack_key_type type,
                               xorpack_error *error);

xorpack_status refuse_row(uint64_t row, const char *complaint, xorpack_error *error);
