/* A table's header, kept so as to know it again where files were joined. */
#pragma once

#include "formats/source/text/row.h"

struct header {
    size_t offset;             /* in the head */
    struct text text;          /* our own copy, with its newline; empty if there is no header */
    uint64_t name_lengths[32]; /* by a name's first letter, a bit for its length */
};

/* Returns false if memory ran out. */
bool header_keep(struct header *header, const struct syntax *syntax, struct text row);
void header_free(struct header *header);

/* False for nearly every key, so that few rows need header_compare. */
static inline bool header_may_name(const struct header *header, struct text cell) {
    return header->name_lengths[*cell.bytes & 31] >> cell.length % 64 & 1;
}

enum header_likeness { HEADER_UNLIKE, HEADER_REPEATED, HEADER_REORDERED };

/* A well-formed row is like the header if it holds two or more of the header's names, no more often
 * than that does, and nothing else. `name` is that of the keys' column. */
enum header_likeness header_compare(const struct header *header, const struct syntax *syntax,
                                    const struct row *row, struct text name);
