/* From a bundle to an image, with a patch applied. */
#pragma once

#include "formats/bundle/stored.h"
#include "formats/io/staged.h"

/* `patch` may be NULL. The caller has opened the file, and commits it. */
xorpack_status image_write(const struct stored *base, const struct stored *patch,
                           struct staged_file *into, unsigned threads, xorpack_error *error);
