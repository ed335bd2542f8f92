/* JSON, as one value a line or as one array of values. A value is a key, or an object that has the
 * key in a field. All of it is checked against RFC 8259, and numbers are taken as they are written,
 * so that large ones stay exact. */
#pragma once

#include "formats/source/text/split.h"

KERNEL_DECLARE(void, split_json, struct splitter *splitter, struct key_batch *batch);

/* The length of the whole elements, each with its comma, that this part of an array starts with.
 * TEXT_PADDING bytes after it must be readable. */
KERNEL_DECLARE(size_t, whole_elements, struct text text);
