#include "formats/source/text/header.h"

#include <stdlib.h>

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

bool header_keep(struct header *header, const struct syntax *syntax, struct text row) {
    char *copy = malloc(row.length);
    if (!copy) return false;
    header->text = (struct text){memcpy(copy, row.bytes, row.length), row.length};
    struct cells cells = cells_of(syntax, header->text);
    for (struct text name; next_name(&cells, &name);) {
        mark_name(header, name);
        mark_name(header, text_trim(name));
    }
    return true;
}

void header_free(struct header *header) { free((void *)header->text.bytes); }

static size_t count_named(const struct syntax *syntax, struct text row, struct text wanted) {
    struct cells cells = cells_of(syntax, row);
    size_t count = 0;
    for (struct text name; next_name(&cells, &name);)
        count += text_is_in_any_case(text_trim(name), wanted);
    return count;
}

enum header_likeness header_compare(const struct header *header, const struct syntax *syntax,
                                    const struct row *row, struct text name) {
    enum { PROOF_ENOUGH = 8 }; /* so that the time is not quadratic in a table's width */
    if (!header->text.length || row->filled < 2) return HEADER_UNLIKE;
    if (text_is(text_trim(row->text), text_trim(header->text))) return HEADER_REPEATED;
    struct cells cells = cells_of(syntax, row->text);
    size_t names = 0;
    for (struct text cell; names < PROOF_ENOUGH && next_name(&cells, &cell);) {
        cell = text_trim(cell);
        if (!cell.length) continue;
        size_t in_header = count_named(syntax, header->text, cell);
        if (!in_header || count_named(syntax, row->text, cell) > in_header) return HEADER_UNLIKE;
        names++;
    }
    return text_is_in_any_case(text_trim(row->key.text), name) ? HEADER_REPEATED : HEADER_REORDERED;
}
