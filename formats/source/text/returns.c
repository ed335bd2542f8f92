#include "formats/source/text/returns.h"

#include "formats/source/text/cell.h"
#include "formats/source/text/split.h"

bool returns_end_lines(const struct dialect *dialect, struct text head) {
    size_t returns = 0, newlines = 0;
    bool quoted = false;
    for (size_t i = 0; i < head.length; i++) {
        if (!quoted) {
            newlines += head.bytes[i] == '\n';
            returns += i && head.bytes[i - 1] == '\r' && !strchr("\r\n", head.bytes[i]);
        }
        quoted ^= head.bytes[i] == '"' && dialect_is_table(dialect);
    }
    return returns > newlines && !(dialect->keeps_returns && newlines);
}

void returns_to_newlines(char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) bytes[i] = (char)(bytes[i] == '\r' ? '\n' : bytes[i]);
}

static size_t count_returns(struct text text) {
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++) count += text.bytes[i] == '\r';
    return count;
}

/* Returns where the next record starts. A malformed row ends with its line. */
static const char *count_quoted_returns(const struct dialect *dialect, const char *row,
                                        const char *end, size_t *count) {
    if (!dialect->quotes || row_is_comment(dialect, row)) return find_newline(row) + 1;
    struct cells cells = cells_of_row(dialect, skip_bom(row), end);
    for (enum cell_end ending = CELL_MORE; ending == CELL_MORE;) {
        const char *first = cells.at;
        struct cell cell;
        if ((ending = cell_next(&cells, &cell)) > CELL_LAST) return find_newline(first) + 1;
        if (cell.text.bytes > first) *count += count_returns(cell.text);
    }
    return cells.at;
}

#define MIXED_ENDS                                                                                 \
    "a carriage return in the middle of a line. If the line ends are mixed, "                      \
    "convert them: tr '\\r' '\\n'. If it is text, "

static const char *complaint(const struct dialect *dialect, struct text row) {
    if (memmem(row.bytes, row.length + 1, "\r\0\n", 3))
        return "UTF-16 in the middle of other text, as PowerShell's >> leaves it; write the whole "
               "file in one encoding";
    return dialect->format == FORMAT_LINES ? MIXED_ENDS "use --format lines"
           : dialect->quotes               ? MIXED_ENDS "quote its cell"
                                           : MIXED_ENDS "remove it";
}

xorpack_status returns_refuse_stray(const struct dialect *dialect, struct text records,
                                    const char *name, uint64_t first_line, xorpack_error *error) {
    if (dialect->keeps_returns || !KERNEL_PICK(has_lone_return)(records)) return XORPACK_OK;
    const char *end = records.bytes + records.length;
    for (const char *row = records.bytes, *next; row < end; row = next) {
        size_t quoted = 0;
        next = count_quoted_returns(dialect, row, end, &quoted);
        struct text text = text_trim(text_between(row, next));
        if (count_returns(text) > quoted)
            return refuse_at_row(name, records.bytes, first_line, row, complaint(dialect, text),
                                 error);
    }
    return XORPACK_OK;
}
