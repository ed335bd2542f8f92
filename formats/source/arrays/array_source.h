/* A source over columns in memory. */
#pragma once

#include "formats/source/arrays/column.h"

/* The chunks must outlive it. Its size and progress count from row 0, so that the windows of one
 * stream show as one read. It cannot be read in order. */
xorpack_status source_of_chunks(struct source **source, const struct chunks *chunks,
                                xorpack_error *error);
