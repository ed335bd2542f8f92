/* Steps 2 and 3 for the smallest file that is exact on a universe.
 *
 * A ribbon table can hold any one-bit value for each of its keys, not only a fingerprint. So a
 * narrow base thins out the strangers until they are about as many as the members, and then one
 * layer of one bit tells those that are left from the members. */
#pragma once

#include "pipeline/build/state.h"

/* Gives the tally of the distinct members, with those that are excluded. */
xorpack_status smallest_build(xorpack_builder *builder, struct tally *listed, xorpack_error *error);
