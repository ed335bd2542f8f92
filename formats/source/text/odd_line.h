/* The lines that are not simply their key. */
#pragma once

#include "formats/source/text/split.h"

/* Changes a line, less its end, into its key. False if it has none: it is then counted, or is the
 * splitter's fault. */
bool odd_line_read(struct splitter *splitter, struct text *line);
