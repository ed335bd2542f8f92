/* The grammar of a table's rows, read byte by byte. The kernel takes a short cut through regular
 * rows, and leaves all others to this. Any text here ends in a newline. */
#pragma once

#include "formats/source/text/text.h"

struct syntax {
    char delimiter; /* ' ' for runs of spaces and tabs */
    bool quotes, escapes;
    bool banners;        /* a row that starts with "# " or "##" is a comment */
    struct text comment; /* empty for none */
};

struct cell {
    struct text text; /* without its quotes, but not yet decoded */
    bool quoted;
};

enum cell_end { CELL_MORE, CELL_LAST, CELL_UNCLOSED, CELL_TEXT_AFTER_QUOTE };

/* One row, being read. */
struct cells {
    const struct syntax *syntax;
    const char *at, *end;
    bool stray_return; /* a CR was seen that neither ends the line nor is quoted */
};

static inline struct cells cells_of(const struct syntax *syntax, struct text rows) {
    return (struct cells){syntax, skip_bom(rows.bytes), text_end(rows), false};
}

/* Reads the next cell and moves past what ends it. After an error `at` is unchanged. */
enum cell_end cell_next(struct cells *cells, struct cell *cell);

struct row {
    struct text text; /* with its newline. A malformed row ends with the line of its bad cell. */
    size_t cells, filled;
    struct cell key;
    enum cell_end ending;
    bool stray_return, has_quoted_cell;
};

/* The first of the rows, with its cell in `column` if it has one. */
struct row row_read(const struct syntax *syntax, size_t column, struct text rows);

bool row_is_comment(const struct syntax *syntax, const char *row);

/* Writes a cell without its escapes and doubled quotes to `room`. A null is empty. False at a
 * backslash before a letter or digit that is no escape. */
bool cell_decode(const struct syntax *syntax, struct cell cell, char *room, struct text *decoded);

/* Whether there are backslashes, and a program that escapes could have written every one. */
bool may_be_escaped(struct text text, char delimiter);
