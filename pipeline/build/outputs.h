/* The last step: the bundle and its saved hashes are put in place together, or not at all. */
#pragma once

#include "pipeline/build/state.h"

/* Starts both, under hidden names. Call it once the lists are finished. */
xorpack_status outputs_open(xorpack_builder *builder, xorpack_error *error);

/* `listed` are the distinct members with those that are excluded, and `members` without. */
xorpack_status outputs_commit(xorpack_builder *builder, struct tally listed, struct tally members,
                              xorpack_error *error);
