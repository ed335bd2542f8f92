/* A builder's life: created, given sources, run through one of bundle.h, patch.h or snapshot.h, and
 * freed. The command and libxorpack-build both come in here. */
#pragma once

#include "formats/source/source.h"
#include "pipeline/build/state.h"

/* Refuses at once an output that could not be written, or should not be replaced. `output` is NULL
 * for a run that writes no bundle. Free it with xorpack_builder_free. */
xorpack_status builder_create(xorpack_builder **out, const char *output,
                              const xorpack_build_options *options, xorpack_error *error);

/* Reads a source, which stays the caller's, into a list. A failure goes through builder_fail. */
xorpack_status builder_read(xorpack_builder *builder, xorpack_list list, struct source *source,
                            xorpack_error *error);

/* Ends the build: lets go of its memory and files, and words the failure for the user. `error` may
 * be NULL, or `failure` itself. */
xorpack_status builder_fail(xorpack_builder *builder, const xorpack_error *failure,
                            xorpack_error *error);

/* Lets go of all but the results. */
void builder_release(xorpack_builder *builder);
