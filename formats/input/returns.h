/* Carriage returns with no newline after them. Where they are the usual line end, they are taken as
 * that. Among newlines one may end a line or be text, and either guess could lose a key. */
#pragma once

#include "formats/input/dialect.h"

/* Whether the lines of a file with this head end in CR. If `strictly`, no newline may be there. */
bool returns_end_lines(struct text head, bool strictly);
void returns_to_newlines(char *bytes, size_t size);

/* Refuses the first record with a CR in its middle, outside quotes. Takes whole, padded records. */
xorpack_status returns_refuse_stray(const struct dialect *dialect, struct text records,
                                    const char *name, uint64_t first_line, xorpack_error *error);
