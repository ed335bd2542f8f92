/* From the builder's lists to a folder that describes the same set without its feeds. */
#pragma once

#include "pipeline/build/feeds.h"

/* Call it before any keys are read. It refuses to replace a feed, or a set file that is not ours.
 */
xorpack_status snapshot_begin(xorpack_builder *builder, const struct feeds *feeds,
                              const char *directory, xorpack_error *error);

/* Writes set.ini and the lists that it names, together. */
xorpack_status snapshot_write(xorpack_builder *builder, const char *directory,
                              xorpack_error *error);
