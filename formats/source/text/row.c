#include "formats/source/text/row.h"

/* As PostgreSQL, MySQL and ClickHouse write them. */
static const char escape_letters[] = "bfnrtv0", escape_meanings[] = "\b\f\n\r\t\v\0";

static bool is_delimiter(const struct syntax *syntax, char byte) {
    return byte == syntax->delimiter || (byte == '\t' && syntax->delimiter == ' ');
}

static const char *skip_blanks(const char *at, char except) {
    while (is_blank(*at) && *at != except) at++;
    return at;
}

static const char *skip_blanks_and_returns(const char *at, char except) {
    while ((is_blank(*at) || *at == '\r') && *at != except) at++;
    return at;
}

static bool starts_comment(const struct syntax *syntax, const char *at) {
    struct text comment = syntax->comment;
    return comment.length && *at == *comment.bytes && !strncmp(at, comment.bytes, comment.length);
}

bool row_is_comment(const struct syntax *syntax, const char *row) {
    row = skip_blanks(skip_bom(row), syntax->delimiter == '\t' ? '\t' : 0);
    /* "#f00,12" may be data, so that is a comment only once it proves to hold no key. */
    if (syntax->banners && row[0] == '#' && byte_among(row[1], " #\r\n")) return true;
    return starts_comment(syntax, row);
}

static enum cell_end end_at_comment(struct cells *cells, const char *comment) {
    cells->stray_return |= has_inner_return(line_at(comment));
    cells->at = next_line(comment);
    return CELL_LAST;
}

/* `at` is on a delimiter or a newline. */
static enum cell_end end_cell(struct cells *cells, const char *at) {
    if (cells->syntax->delimiter == ' ') {
        const char *next = skip_blanks(at, 0);
        if (starts_comment(cells->syntax, next)) return end_at_comment(cells, next);
        next = skip_blanks_and_returns(next, 0);
        if (*next == '\n') at = next;
    }
    cells->at = at + 1;
    return *at == '\n' ? CELL_LAST : CELL_MORE;
}

static enum cell_end read_plain(struct cells *cells, const char *first, struct cell *cell) {
    const struct syntax *syntax = cells->syntax;
    const char *at = first, *end = first; /* `end` leaves out the CRs that end the line */
    for (; *at != '\n' && !is_delimiter(syntax, *at); at++) {
        if (is_blank(*at) && starts_comment(syntax, at + 1)) {
            while (end > first && is_blank(end[-1])) end--;
            *cell = (struct cell){text_between(first, end), false};
            return end_at_comment(cells, at);
        }
        if (*at == '\r') {
            const char *next = skip_blanks_and_returns(at, syntax->delimiter);
            cells->stray_return |= *next != '\n';
            at = next - 1;
            continue;
        }
        if (*at == '\\' && syntax->escapes && ++at + 1 == cells->end) return CELL_UNCLOSED;
        end = at + 1;
    }
    *cell = (struct cell){text_between(first, end), false};
    return end_cell(cells, at);
}

static enum cell_end read_quoted(struct cells *cells, const char *first, struct cell *cell) {
    const struct syntax *syntax = cells->syntax;
    const char *quote = first;
    for (;; quote++) {
        if (quote + 1 >= cells->end) return CELL_UNCLOSED;
        if (*quote == '"' && quote[1] != '"') break;
        quote += *quote == '"' || (*quote == '\\' && syntax->escapes);
    }
    *cell = (struct cell){text_between(first, quote), true};
    const char *after = skip_blanks_and_returns(quote + 1, syntax->delimiter);
    if (*after == '\n' || *after == syntax->delimiter) return end_cell(cells, after);
    if (after > quote + 1 && starts_comment(syntax, after)) return end_at_comment(cells, after);
    return CELL_TEXT_AFTER_QUOTE;
}

enum cell_end cell_next(struct cells *cells, struct cell *cell) {
    const struct syntax *syntax = cells->syntax;
    if (syntax->delimiter == ' ') return read_plain(cells, skip_blanks(cells->at, 0), cell);
    /* People put a space after a comma, but not after a tab. */
    const char *first = syntax->delimiter == '\t' ? cells->at : skip_blanks(cells->at, 0);
    return syntax->quotes && *first == '"' ? read_quoted(cells, first + 1, cell)
                                           : read_plain(cells, cells->at, cell);
}

struct row row_read(const struct syntax *syntax, size_t column, struct text rows) {
    struct row row = {.key.text.bytes = rows.bytes};
    struct cells cells = cells_of(syntax, rows);
    while (row.ending == CELL_MORE) {
        struct cell cell;
        row.ending = cell_next(&cells, &cell);
        if (row.ending > CELL_LAST) break;
        if (row.cells++ == column) row.key = cell;
        row.filled += text_trim(cell.text).length > 0;
        row.has_quoted_cell |= cell.quoted;
    }
    row.text = text_between(rows.bytes, row.ending == CELL_LAST ? cells.at : next_line(cells.at));
    row.stray_return = cells.stray_return;
    return row;
}

bool cell_decode(const struct syntax *syntax, struct cell cell, char *room, struct text *decoded) {
    *decoded = (struct text){room, 0};
    if (syntax->escapes && text_is(cell.text, TEXT("\\N"))) return true;
    const char *end = text_end(cell.text);
    for (const char *at = cell.text.bytes; at < end; at++) {
        char byte = *at;
        if (byte == '"' && cell.quoted) at++;
        if (byte == '\\' && syntax->escapes) {
            if (++at == end) return false;
            const char *letter = memchr(escape_letters, *at, sizeof escape_letters - 1);
            if (!letter && (is_letter(*at) || is_digit(*at))) return false;
            byte = *(letter ? &escape_meanings[letter - escape_letters] : at);
        }
        room[decoded->length++] = byte;
    }
    return true;
}

bool may_be_escaped(struct text text, char delimiter) {
    const char *end = text_end(text), *at = memchr(text.bytes, '\\', text.length);
    if (!at) return false;
    for (; at < end; at++) {
        if (*at != '\\' || ++at == end) continue;
        bool null = *at == 'N' && (at + 1 == end || !is_letter(at[1]));
        bool known = byte_among(*at, escape_letters) || byte_among(*at, "\\\"'\t\r\n");
        if (!null && !known && *at != delimiter) return false;
    }
    return true;
}
