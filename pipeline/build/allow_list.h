/* Step 4, under a covering rule: the excluded entries that the file must hold in full.
 *
 * Those are the wildcards and ranges, and the single keys that the layers would match. Any other
 * key answers "no" as it is. */
#pragma once

#include "pipeline/build/state.h"

/* For a patch, `base` is the file whose layers come first; otherwise it is NULL. */
xorpack_status allow_list_write(xorpack_builder *builder, const struct stored *base,
                                xorpack_error *error);
