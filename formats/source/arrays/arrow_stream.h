/* Reads an Arrow stream a window at a time: a few megabytes of its arrays, which threads can then
 * share. Only the caller's thread touches the stream, since many producers are tied to it: a Python
 * generator over a database cursor is one. */
#pragma once

#include "formats/source/arrays/column.h"

typedef xorpack_status window_taker(void *context, const struct chunks *window,
                                    xorpack_error *error);

/* Hands over each window that has rows, in order, and releases its arrays afterwards. The stream
 * stays the caller's. */
struct ArrowArrayStream;
xorpack_status arrow_stream_read(struct ArrowArrayStream *stream, xorpack_key_type type,
                                 window_taker *take, void *context, xorpack_error *error);

/* NULL is allowed, and so is one that was released. */
void arrow_stream_release(struct ArrowArrayStream *stream);
