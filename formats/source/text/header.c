#include "formats/source/text/cell.h"

#include <stdlib.h>
#include <strings.h>

static struct cells cells_of(const struct dialect *dialect, struct text row) {
    return cells_of_row(dialect, row.bytes, row.bytes + row.length);
}

/* Returns false after the last. */
static bool next_name(struct cells *cells, struct text *name) {
    struct cell cell;
    if (cells->at == cells->end || cell_next(cells, &cell) > CELL_LAST) return false;
    *name = cell.text;
    return true;
}

static void mark_name(struct header *header, struct text name) {
    if (name.length) header->name_lengths[*name.bytes & 31] |= power_of_two(name.length % 64);
}

bool header_keep(struct dialect *dialect, struct text row) {
    struct header *header = &dialect->header;
    char *copy = calloc(row.length + TEXT_PADDING, 1);
    if (!copy) return false;
    header->text = (struct text){memcpy(copy, row.bytes, row.length), row.length};
    struct cells cells = cells_of(dialect, header->text);
    for (struct text name; next_name(&cells, &name);) {
        mark_name(header, name);
        mark_name(header, text_trim(name));
    }
    return true;
}

bool header_name_is(struct text cell, struct text name) {
    return cell.length == name.length && !strncasecmp(cell.bytes, name.bytes, name.length);
}

static size_t count_named(const struct dialect *dialect, struct text row, struct text wanted) {
    struct cells cells = cells_of(dialect, row);
    size_t count = 0;
    for (struct text name; next_name(&cells, &name);)
        count += header_name_is(text_trim(name), wanted);
    return count;
}

enum header_likeness header_compare(const struct dialect *dialect, struct text row,
                                    struct text key) {
    enum { PROOF_ENOUGH = 8 }; /* so that the time is not quadratic in a table's width */
    const struct text header = dialect->header.text;
    if (row.length == header.length && text_starts(row, header)) return HEADER_REPEATED;
    struct cells cells = cells_of(dialect, row);
    size_t names = 0;
    for (struct text name; names < PROOF_ENOUGH && next_name(&cells, &name);) {
        if (!(name = text_trim(name)).length) continue;
        size_t in_header = count_named(dialect, header, name);
        if (!in_header || count_named(dialect, row, name) > in_header) return HEADER_UNLIKE;
        names++;
    }
    if (names < 2) return HEADER_UNLIKE;
    return header_name_is(text_trim(key), text_of(dialect->field)) ? HEADER_REPEATED
                                                                   : HEADER_REORDERED;
}
