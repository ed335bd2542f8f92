#include "formats/source/text/cell.h"
#include "formats/source/text/split.h"

struct parsed_row {
    struct cell key;
    size_t cells;
    bool too_wide;
    enum cell_end ending;
};

ALWAYS_INLINE struct parsed_row parse_row(const struct dialect *dialect, const char **at,
                                          const char *end) {
    struct parsed_row row = {0};
    struct cells cells = cells_of_row(dialect, skip_bom(*at), end);
    for (; row.ending == CELL_MORE; row.cells++) {
        struct cell cell = {.text.bytes = *at};
        row.ending = cell_next(&cells, &cell);
        if (row.cells == dialect->column) row.key = cell;
        if (UNLIKELY(row.cells > dialect->width - 1))
            row.too_wide |= text_trim(cell.text).length > 0;
    }
    *at = cells.at;
    return row;
}

/* Where each quote opens or closes a cell, a newline is inside one just if an odd number of quotes
 * come before it. Returns the last row start that this proves: all is parsed properly from there
 * on. */
static const char *skip_regular_rows(const struct dialect *dialect, const char *text,
                                     const char *end) {
    const char *row = text, comment = *(dialect->comment.length ? dialect->comment.bytes : "\n");
    uint64_t inside = 0, may_open = 1, must_end = 0; /* carried from one 64 bytes to the next */
    for (const char *at = text; end - at >= 64; at += 64) {
        uint64_t quotes = simd_match(at, '"'), newlines = simd_match(at, '\n'), quoted = quotes;
        uint64_t bounds = quotes | newlines | simd_match(at, dialect->delimiter);
        for (int shift = 1; shift < 64; shift *= 2) quoted ^= quoted << shift;
        quoted ^= -inside;
        uint64_t crlf = simd_match(at, '\r') & simd_match(at + 1, '\n');
        uint64_t opening = quotes & quoted, closing = quotes & ~quoted;
        uint64_t comments = (comment == '\n' ? 0 : simd_match(at, comment)) |
                            (dialect->typed ? simd_match(at, '#') : 0);
        if ((opening & ~(bounds << 1 | may_open)) | ((closing << 1 | must_end) & ~(bounds | crlf)) |
            (comments & ~quoted))
            break;
        if (newlines & ~quoted) row = at + 64 - __builtin_clzll(newlines & ~quoted);
        inside = quoted >> 63, may_open = bounds >> 63, must_end = closing >> 63;
    }
    return row;
}

size_t KERNEL(whole_records)(const struct dialect *dialect, struct text text) {
    const char *end = memrchr(text.bytes, '\n', text.length), *row = text.bytes;
    if (!end) return 0;
    end++;
    if (dialect->quotes && memchr(row, '"', (size_t)(end - row)))
        row = skip_regular_rows(dialect, row, end);
    /* Only a quote can hide a newline, so rows before the next quote need no parsing. */
    for (const char *quote; dialect->quotes && (quote = memchr(row, '"', (size_t)(end - row)));) {
        const char *newline = quote - row > 256 ? memrchr(row, '\n', (size_t)(quote - row)) : NULL;
        for (row = newline ? newline + 1 : row; row < end && row <= quote + 4096;) {
            const char *at = row;
            enum cell_end ending = row_is_comment(dialect, row)
                                       ? CELL_TEXT_AFTER_QUOTE
                                       : parse_row(dialect, &at, end).ending;
            if (ending == CELL_UNCLOSED) return (size_t)(row - text.bytes);
            row = ending == CELL_LAST ? at : find_newline(at) + 1;
        }
    }
    return (size_t)(end - text.bytes);
}

static struct text undouble_quotes(struct text text, char **scratch) {
    char *first = *scratch;
    for (size_t i = 0; i < text.length; i += text.bytes[i] == '"' ? 2 : 1)
        *(*scratch)++ = text.bytes[i];
    return text_between(first, *scratch);
}

static bool holds_nothing(const struct dialect *dialect, struct text row) {
    row = text_trim(row);
    if (dialect->typed && text_starts(row, TEXT("#"))) return true;
    for (size_t i = 0; i < row.length; i++)
        if (row.bytes[i] != dialect->delimiter && row.bytes[i] != ' ') return false;
    return true;
}

/* As where files were joined: taken for one cell, the row would hide its key. */
static bool has_another_delimiter(struct text row) {
    row = text_trim(row);
    bool found = false;
    for (const char *usual = USUAL_DELIMITERS; *usual; usual++)
        found |= !!memchr(row.bytes, *usual, row.length);
    return found && row.bytes[0] != '"';
}

ALWAYS_INLINE bool is_misshapen(const struct dialect *dialect, struct parsed_row row,
                                struct text text) {
    return row.ending != CELL_LAST || row.cells <= dialect->column || row.too_wide ||
           text.length > MAX_LINE + 1 ||
           (row.cells == 1 && dialect->doubts_lone_cells && has_another_delimiter(text));
}

static void refuse_row(struct splitter *splitter, struct parsed_row row, struct text text) {
    const struct dialect *dialect = splitter->dialect;
    if (row.ending == CELL_UNCLOSED)
        splitter_refuse(splitter,
                        "a quote is never closed; close it, or use --no-quotes if quotes are text");
    else if (row.ending == CELL_TEXT_AFTER_QUOTE)
        splitter_refuse(splitter, "text follows a closing quote; double the quotes inside a cell, "
                                  "or use --no-quotes if quotes are text");
    else if (text.length > MAX_LINE + 1)
        splitter_refuse(splitter, "a row is longer than 1 MiB; look for a stray quote");
    else if (row.too_wide && dialect->field)
        splitter_refuse(
            splitter, "%zu cells where the header has %zu; quote any cell that holds the delimiter",
            row.cells, dialect->width);
    else if (row.too_wide)
        splitter_refuse(splitter,
                        "the row has several cells; choose one with %s N, or take whole lines with "
                        "--format lines",
                        dialect->column_option);
    else if (row.cells > dialect->column)
        splitter_refuse(splitter,
                        "the row seems to have another delimiter than '%s'; mend it, or name that "
                        "one with --delimiter",
                        show_bytes(&dialect->delimiter, 1).text);
    else
        splitter_refuse(
            splitter, "the row '%s' has no column %.80s; mend it, or use --comment or --delimiter",
            show_bytes(text.bytes, min_u64(text_trim(text).length, 60)).text,
            show(dialect->field).text);
}

void KERNEL(split_table)(struct splitter *splitter, struct key_batch *restrict batch) {
    const struct dialect dialect = *splitter->dialect;
    const char *at = splitter->at, *end = splitter->end;
    char *scratch = splitter->scratch;
    for (batch->count = 0; at < end && batch->count < BATCH_KEYS;) {
        const char *first = at;
        if (row_is_comment(&dialect, first)) {
            at = find_newline(first) + 1;
            continue;
        }
        struct parsed_row row = parse_row(&dialect, &at, end);
        struct text text = text_between(skip_bom(first), at);
        if (UNLIKELY(is_misshapen(&dialect, row, text))) {
            if (row.ending == CELL_LAST && holds_nothing(&dialect, text)) continue;
            refuse_row(splitter, row, text);
            at = first;
            break;
        }
        if (UNLIKELY(header_may_name(&dialect.header, row.key.text))) {
            enum header_likeness likeness = header_compare(splitter->dialect, text, row.key.text);
            if (likeness == HEADER_REPEATED) continue;
            if (likeness == HEADER_REORDERED) {
                splitter_refuse(splitter, "a second header has its columns in another order; give "
                                          "the files that were joined here one by one");
                at = first;
                break;
            }
        }
        if (UNLIKELY(row.key.doubled_quotes))
            row.key.text = undouble_quotes(row.key.text, &scratch);
        batch_add(batch, row.key.text, first, at - 1);
    }
    splitter->at = at;
}
