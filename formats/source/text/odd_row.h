/* The rows of a table that have something to decode, to doubt or to refuse. */
#pragma once

#include "formats/source/text/split.h"

/* Reads the row at splitter->at, and moves past it. False if it has no key, not even an empty one:
 * it is then counted, or is the splitter's fault. */
bool odd_row_read(struct splitter *splitter, struct text *key);
