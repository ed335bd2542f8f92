/* The one splitter of table rows. Its text ends in a newline, and TEXT_PADDING follows. */
#pragma once

#include "formats/source/text/dialect.h"
#include "shard/cpu/simd.h"

#define USUAL_DELIMITERS ",;\t"

struct cell {
    struct text text; /* without its quotes */
    bool doubled_quotes;
};

enum cell_end { CELL_MORE, CELL_LAST, CELL_UNCLOSED, CELL_TEXT_AFTER_QUOTE };

ALWAYS_INLINE const char *find_any(const char *at, char a, char b, char c) {
    for (;; at += 64) {
        uint64_t found = simd_match(at, a) | simd_match(at, b) | simd_match(at, c);
        if (found) return at + __builtin_ctzll(found);
    }
}

/* Where a few kinds of byte stand in the 64 from `base`. A vector compare takes long to come back,
 * so one serves for all of a short row. */
struct marks {
    const char *base;
    uint64_t bits;
    int a, b, c; /* besides the newline */
};

ALWAYS_INLINE void marks_load(struct marks *marks, const char *at) {
    marks->base = at;
    marks->bits = simd_match(at, '\n') | simd_match(at, (char)marks->a) |
                  simd_match(at, (char)marks->b) | simd_match(at, (char)marks->c);
}

/* The first mark from `at` on. No call may go back before an earlier one. */
ALWAYS_INLINE const char *marks_next(struct marks *marks, const char *at) {
    size_t offset = (size_t)(at - marks->base);
    uint64_t ahead = offset < 64 ? marks->bits >> offset : 0;
    while (UNLIKELY(!ahead)) {
        marks_load(marks, at = offset < 64 ? marks->base + 64 : at);
        ahead = marks->bits;
        offset = 0;
    }
    return at + __builtin_ctzll(ahead);
}

/* One row being split. */
struct cells {
    const char *at, *end;
    char delimiter;
    bool quotes;
    struct marks marks;
};

ALWAYS_INLINE struct cells cells_of_row(const struct dialect *dialect, const char *row,
                                        const char *end) {
    char delimiter = dialect->delimiter;
    struct cells cells = {row,
                          end,
                          delimiter,
                          dialect->quotes,
                          {row, 0, '"', delimiter, delimiter == ' ' ? '\t' : delimiter}};
    marks_load(&cells.marks, row);
    return cells;
}

ALWAYS_INLINE const char *find_newline(const char *at) { return find_any(at, '\n', '\n', '\n'); }

ALWAYS_INLINE const char *skip_blanks(const char *at, char except) {
    while ((*at == ' ' || *at == '\t' || *at == '\r') && *at != except) at++;
    return at;
}

ALWAYS_INLINE const char *skip_bom(const char *at) {
    if (UNLIKELY(*at == '\xef') && !memcmp(at, "\xef\xbb\xbf", 3)) return at + 3;
    return at;
}

ALWAYS_INLINE bool row_is_comment(const struct dialect *dialect, const char *row) {
    if (!dialect->comment.length && !dialect->typed) return false;
    row = skip_blanks(skip_bom(row), dialect->delimiter == '\t' ? '\t' : 0);
    /* In a table "#a,1" may be data, so it is skipped only once it proves to hold no key. */
    if (dialect->typed && row[0] == '#' && (row[1] == ' ' || row[1] == '#')) return true;
    return dialect->comment.length && *row == *dialect->comment.bytes &&
           !strncmp(row, dialect->comment.bytes, dialect->comment.length);
}

ALWAYS_INLINE enum cell_end cell_plain(struct cells *cells, struct cell *cell) {
    const char *first = cells->delimiter == ' ' ? skip_blanks(cells->at, 0) : cells->at;
    const char *end = marks_next(&cells->marks, first);
    while (UNLIKELY(*end == '"')) end = marks_next(&cells->marks, end + 1);
    cells->at = end + 1;
    *cell = (struct cell){text_between(first, end), false};
    if (*end != '\n') return CELL_MORE;
    cell->text.length -= end > first && end[-1] == '\r';
    return CELL_LAST;
}

ALWAYS_INLINE enum cell_end cell_quoted(struct cells *cells, const char *first, struct cell *cell) {
    const char delimiter = cells->delimiter, *quote = first;
    bool many_lines = false;
    for (cell->doubled_quotes = false;; quote++) {
        quote = marks_next(&cells->marks, quote);
        if (quote + 1 == cells->end) return CELL_UNCLOSED;
        if (*quote != '"') many_lines |= *quote == '\n';
        else if (quote[1] == '"') cell->doubled_quotes = true, quote++;
        else break;
    }
    const char *after = quote + 1;
    if (UNLIKELY(*after != delimiter && *after != '\n')) after = skip_blanks(after, delimiter);
    if (UNLIKELY(*after != delimiter && *after != '\n')) {
        /* Most writers of tab-separated files never quote, so there the quotes were text. */
        if (delimiter != '\t' || many_lines) return CELL_TEXT_AFTER_QUOTE;
        marks_load(&cells->marks, cells->at);
        return cell_plain(cells, cell);
    }
    cell->text = text_between(first, quote);
    cells->at = after + 1;
    return *after == '\n' ? CELL_LAST : CELL_MORE;
}

/* Reads the next cell and moves past what ends it. After an error `at` is unchanged. */
ALWAYS_INLINE enum cell_end cell_next(struct cells *cells, struct cell *cell) {
    const char *first = cells->at;
    if (UNLIKELY((uint8_t)*first <= ' ')) first = skip_blanks(first, cells->delimiter);
    return *first == '"' && cells->quotes ? cell_quoted(cells, first + 1, cell)
                                          : cell_plain(cells, cell);
}
