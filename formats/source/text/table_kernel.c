#include "formats/source/text/odd_row.h"
#include "formats/source/text/table.h"
#include "shard/cpu/simd.h"

/* One bit for each of 64 bytes. The first two hold only before the first irregular byte. */
struct block {
    uint64_t row_ends, cell_ends;
    uint64_t irregular; /* its row needs the full grammar */
    uint64_t encoded;   /* so does its row, if this is in the key */
};

/* What the last byte of a block says of the first of the next: each is 0 or 1. */
struct carry {
    uint64_t in_quotes, after_separator, after_closing, after_backslash, after_space;
};

#define ROW_START ((struct carry){.after_separator = 1})

/* The mask, moved on by one byte. */
ALWAYS_INLINE uint64_t following(uint64_t mask, uint64_t *carry) {
    uint64_t moved = mask << 1 | *carry;
    *carry = mask >> 63;
    return moved;
}

/* Where each quote opens or closes a cell, a byte is quoted just if an odd number of quotes come up
 * to it. A doubled quote closes the cell and opens it again:
 *
 *     a,"b,""c",d
 *     00111011000     */
ALWAYS_INLINE uint64_t find_quoted(uint64_t quotes, uint64_t *in_quotes) {
    for (int shift = 1; shift < 64; shift *= 2) quotes ^= quotes << shift;
    quotes ^= -*in_quotes;
    *in_quotes = quotes >> 63;
    return quotes;
}

/* The bytes that mean something more when they are outside quotes. */
ALWAYS_INLINE uint64_t find_marks(const struct dialect *dialect, const char *at) {
    const struct syntax *syntax = &dialect->syntax;
    uint64_t marks = syntax->banners ? simd_match(at, '#') : 0;
    if (syntax->comment.length) marks |= simd_match(at, *syntax->comment.bytes);
    if (dialect->doubts_one_cell) marks |= simd_match(at, ';') | simd_match(at, '\t');
    return marks;
}

ALWAYS_INLINE struct block classify(const struct dialect *dialect, const char *at,
                                    struct carry *carry) {
    const struct syntax *syntax = &dialect->syntax;
    uint64_t newlines = simd_match(at, '\n'), delimiters = simd_match(at, syntax->delimiter);
    uint64_t quotes = simd_match(at, '"'), returns = simd_match(at, '\r');
    uint64_t backslashes = dialect->options->escape == ESCAPE_NONE ? 0 : simd_match(at, '\\');
    uint64_t crlf = returns ? returns & simd_match(at + 1, '\n') : 0;
    if (syntax->delimiter == ' ') delimiters |= simd_match(at, '\t');
    uint64_t separators = newlines | delimiters;
    uint64_t starts = following(separators, &carry->after_separator);

    struct block block = {.encoded = backslashes};
    uint64_t quoted = 0;
    if (syntax->quotes && (quotes | carry->in_quotes | carry->after_closing)) {
        quoted = find_quoted(quotes, &carry->in_quotes);
        uint64_t after_closing = following(quotes & ~quoted, &carry->after_closing);
        block.irregular = (quotes & quoted & ~(starts | after_closing)) |
                          (after_closing & ~(separators | quotes | crlf));
        block.encoded |= after_closing & quotes;
    }
    if (dialect->doubts_quotes) block.irregular |= quotes & starts;
    if (syntax->delimiter == ' ')
        block.irregular |= (delimiters & starts) |
                           ((newlines | returns) & following(delimiters, &carry->after_space));
    block.irregular |=
        (separators | quotes | returns) & following(backslashes, &carry->after_backslash);
    block.irregular |= ((returns & ~crlf) | find_marks(dialect, at)) & ~quoted;
    block.row_ends = newlines & ~quoted;
    block.cell_ends = separators & ~quoted;
    return block;
}

/* The bits below the lowest one that is set; all if none is. */
ALWAYS_INLINE uint64_t before_first(uint64_t mask) { return (mask - 1) & ~mask; }

/* Returns the start of the first row that it cannot prove whole. */
static const char *skip_regular_rows(const struct dialect *dialect, const char *row,
                                     const char *end) {
    struct carry carry = ROW_START;
    for (const char *at = row; end - at >= 64; at += 64) {
        struct block block = classify(dialect, at, &carry);
        uint64_t row_ends = block.row_ends & before_first(block.irregular);
        if (row_ends) row = at + 64 - __builtin_clzll(row_ends);
        if (block.irregular) break;
    }
    return row;
}

size_t KERNEL(whole_rows)(const struct dialect *dialect, struct text lines) {
    const struct syntax *syntax = &dialect->syntax;
    bool may_hide_newline = (syntax->quotes && memchr(lines.bytes, '"', lines.length)) ||
                            (syntax->escapes && memchr(lines.bytes, '\\', lines.length));
    if (!may_hide_newline) return lines.length;
    const char *at = lines.bytes, *end = text_end(lines);
    while ((at = skip_regular_rows(dialect, at, end)) < end) {
        if (row_is_comment(syntax, at)) {
            at = next_line(at);
            continue;
        }
        struct row row = row_read(syntax, 0, text_between(at, end));
        if (row.ending == CELL_UNCLOSED) break;
        at = text_end(row.text);
    }
    return (size_t)(at - lines.bytes);
}

/* Takes off the CR and the quotes of a regular row's cell. */
ALWAYS_INLINE struct text bare_cell(const struct dialect *dialect, struct text cell) {
    cell.length -= cell.length && text_end(cell)[-1] == '\r';
    if (*cell.bytes != '"' || !dialect->syntax.quotes) return cell;
    return (struct text){cell.bytes + 1, cell.length - 2};
}

/* Adds keys until the batch is full or a row needs more care, and returns where that row starts. */
static const char *add_regular_rows(const struct dialect *dialect, const char *row, const char *end,
                                    struct key_batch *restrict batch) {
    const size_t column = dialect->column, width = dialect->width;
    const char *cell = row, *plain_from = row;
    struct carry carry = ROW_START;
    struct text key = {row, 0};
    size_t cells = 0;
    for (const char *at = row; at < end; at += 64) {
        struct block block = classify(dialect, at, &carry);
        if (block.encoded) plain_from = at + 64 - __builtin_clzll(block.encoded);
        for (uint64_t ends = block.cell_ends & before_first(block.irregular); ends;
             ends &= ends - 1) {
            const char *cell_end = at + __builtin_ctzll(ends);
            if (cells++ == column) key = text_between(cell, cell_end);
            cell = cell_end + 1;
            if (*cell_end != '\n') continue;

            if (UNLIKELY(cells != width || *row == '\xef')) return row;
            key = bare_cell(dialect, key);
            if (UNLIKELY(header_may_name(&dialect->header, key))) return row;
            if (UNLIKELY(key.bytes < plain_from) &&
                (memchr(key.bytes, '"', key.length) || memchr(key.bytes, '\\', key.length)))
                return row;
            batch_add(batch, key, row, cell_end);
            row = cell;
            cells = 0;
            if (UNLIKELY(batch->count == SPLIT_KEYS)) return row;
        }
        if (block.irregular) break;
    }
    return row;
}

void KERNEL(split_table)(struct splitter *splitter, struct key_batch *restrict batch) {
    batch->count = 0;
    while (!splitter_must_pause(splitter)) {
        const char *row = add_regular_rows(splitter->dialect, splitter->at, splitter->end, batch);
        splitter->at = row;
        if (row == splitter->end || batch->count == SPLIT_KEYS) return;
        struct text key;
        if (odd_row_read(splitter, &key)) batch_add(batch, key, row, splitter->at - 1);
        if (batch->count == SPLIT_KEYS) return;
    }
}
