/* Splits tables. Regular rows are read 64 bytes at a time, and the others by odd_row_read. */
#pragma once

#include "formats/source/text/split.h"

KERNEL_DECLARE(void, split_table, struct splitter *splitter, struct key_batch *batch);

/* The length of the whole rows that these whole lines start with. */
KERNEL_DECLARE(size_t, whole_rows, const struct dialect *dialect, struct text lines);
