/* A table's header, kept so as to know it again where files were joined. */
#pragma once

#include "formats/keys/rule.h"

struct header {
    struct text text;          /* our own copy, padded; empty if no row is taken for a repeat */
    uint64_t name_lengths[32]; /* by a name's first letter, a bit for its length */
};

struct dialect;

/* In any letter case. */
bool header_name_is(struct text cell, struct text name);

/* Returns false if memory ran out. */
bool header_keep(struct dialect *dialect, struct text row);

/* False for nearly every key, so that few rows need header_compare. */
static inline bool header_may_name(const struct header *header, struct text cell) {
    return header->name_lengths[*cell.bytes & 31] >> cell.length % 64 & 1;
}

enum header_likeness { HEADER_UNLIKE, HEADER_REPEATED, HEADER_REORDERED };

/* For a well-formed row with its newline, and the cell in its key column. It is like the header if
 * it holds two or more of the header's names, no more often than that does, and nothing else. */
enum header_likeness header_compare(const struct dialect *dialect, struct text row,
                                    struct text key);
