/* Files that are not text, and that nothing here decodes. */
#pragma once

#include "formats/source/text/text.h"

/* Refuses those that it knows by name, and says how to get at their keys. */
xorpack_status refuse_container(const char *path, const char *name, struct text start,
                                xorpack_error *error);

/* Refuses bytes that are mostly NUL, as in UTF-16 without a byte-order mark. */
xorpack_status refuse_wide_text(const char *name, struct text start, xorpack_error *error);
