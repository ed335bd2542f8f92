/* Carriage returns with no newline after them. Where they are the usual line end, they are taken as
 * that. Among newlines one may end a line or be text, and either guess could lose a key. */
#pragma once

#include "formats/source/text/dialect.h"

/* Whether most of the head's lines end in CR; or all of them, if the dialect keeps returns. */
bool returns_end_lines(const struct dialect *dialect, struct text head);
void returns_to_newlines(char *bytes, size_t size);

/* Refuses the first record with a CR in its middle, outside quotes. Takes whole, padded records. */
xorpack_status returns_refuse_stray(const struct dialect *dialect, struct text records,
                                    const char *name, uint64_t first_line, xorpack_error *error);
