/* The one splitter of table rows. Its text ends in a newline, and TEXT_PADDING follows. */
#pragma once

#include "formats/input/dialect.h"
#include "shard/simd.h"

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

ALWAYS_INLINE const char *find_newline(const char *at) { return find_any(at, '\n', '\n', '\n'); }

ALWAYS_INLINE const char *skip_blanks(const char *at, char except) {
    while ((*at == ' ' || *at == '\t' || *at == '\r') && *at != except) at++;
    return at;
}

ALWAYS_INLINE const char *skip_bom(const char *at) {
    return UNLIKELY(!memcmp(at, "\xef\xbb\xbf", 3)) ? at + 3 : at;
}

ALWAYS_INLINE bool row_is_comment(const struct dialect *dialect, const char *row) {
    if (!dialect->comment.length && !dialect->typed) return false;
    row = skip_blanks(skip_bom(row), dialect->delimiter == '\t' ? '\t' : 0);
    /* In a table "#a,1" may be data, so it is skipped only once it proves to hold no key. */
    if (dialect->typed && row[0] == '#' && (row[1] == ' ' || row[1] == '#')) return true;
    return dialect->comment.length && *row == *dialect->comment.bytes &&
           !strncmp(row, dialect->comment.bytes, dialect->comment.length);
}

ALWAYS_INLINE enum cell_end cell_plain(char delimiter, const char **at, struct cell *cell) {
    const char *first = delimiter == ' ' ? skip_blanks(*at, 0) : *at;
    const char *end = find_any(first, '\n', delimiter, (char)(delimiter == ' ' ? '\t' : delimiter));
    *at = end + 1;
    *cell = (struct cell){text_between(first, end), false};
    if (*end != '\n') return CELL_MORE;
    cell->text.length -= end > first && end[-1] == '\r';
    return CELL_LAST;
}

ALWAYS_INLINE enum cell_end cell_quoted(char delimiter, const char *first, const char **at,
                                        const char *end, struct cell *cell) {
    bool many_lines = false;
    const char *quote = first;
    for (cell->doubled_quotes = false;; quote++) {
        quote = find_any(quote, '"', '\n', '\n');
        if (quote + 1 == end) return CELL_UNCLOSED;
        if (*quote == '\n') many_lines = true;
        else if (quote[1] == '"') cell->doubled_quotes = true, quote++;
        else break;
    }
    const char *after = skip_blanks(quote + 1, delimiter);
    if (UNLIKELY(*after != delimiter && *after != '\n'))
        /* Most writers of tab-separated files never quote, so there the quotes were text. */
        return delimiter == '\t' && !many_lines ? cell_plain(delimiter, at, cell)
                                                : CELL_TEXT_AFTER_QUOTE;
    cell->text = text_between(first, quote);
    *at = after + 1;
    return *after == '\n' ? CELL_LAST : CELL_MORE;
}

/* Reads the cell at *at and moves past what ends it. After an error *at is unchanged. */
ALWAYS_INLINE enum cell_end cell_next(char delimiter, bool quotes, const char **at, const char *end,
                                      struct cell *cell) {
    const char *first =
        quotes && UNLIKELY((uint8_t) * *at <= '"') ? skip_blanks(*at, delimiter) : *at;
    if (quotes && *first == '"') return cell_quoted(delimiter, first + 1, at, end, cell);
    return cell_plain(delimiter, at, cell);
}
