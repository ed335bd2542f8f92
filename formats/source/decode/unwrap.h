/* Puts on a stream the decoders that it needs. */
#pragma once

#include "formats/source/decode/stream.h"
#include "formats/source/decode/windows.h"

enum { SIGNATURE_BYTES = 4096, MOST_DECODERS = 3 };

/* `raw` bytes can look like any signature, so then only the path's extension tells of compression.
 * *start is the first of the decoded bytes, none of which is taken. */
xorpack_status stream_unwrap(struct stream **stream, const char *path, bool raw,
                             struct windows *windows, struct text *start, xorpack_error *error);

/* For a file's first four bytes or more. */
bool may_be_compressed(const char *path, struct text start);
