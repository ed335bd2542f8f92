/* From the builder's lists to a bundle. Start here: bundle.c names the steps after reading. */
#pragma once

#include "pipeline/build/base.h"

xorpack_status bundle_build(xorpack_builder *builder, xorpack_error *error);

/* The steps after the base layer, for a cluster, whose tasks have built that in shares. */
xorpack_status bundle_complete(xorpack_builder *builder, struct base_totals base,
                               xorpack_error *error);
