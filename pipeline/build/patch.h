/* From the builder's lists to a patch: the corrections that turn a base into the new set. */
#pragma once

#include "pipeline/build/state.h"

/* Call it before any keys are read: they are hashed as the base's were. */
xorpack_status patch_begin(xorpack_builder *builder, const struct stored *base,
                           xorpack_error *error);

/* LIST_OLD must be the set that the base was built from. */
xorpack_status patch_build(xorpack_builder *builder, const struct stored *base,
                           xorpack_error *error);
