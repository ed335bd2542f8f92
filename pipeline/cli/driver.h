/* What the commands that drive a builder share: its feeds, its report and its summary. */
#pragma once

#include "pipeline/build/builder.h"
#include "pipeline/cli/outcome.h"
#include "pipeline/cli/sources.h"

/* It starts zeroed. */
struct driver {
    struct request request;
    struct feeds feeds;
    xorpack_builder *builder;
    struct outcome outcome;
};

/* Opens the feeds, and gives the request the key rule and seed that their files imply. */
void driver_open_feeds(struct driver *driver, enum list deciding);

/* Refuses any output that is this file, which is an input but no feed. */
void driver_guard_input(const struct driver *driver, const char *path);

/* Refuses outputs that would destroy an input, and creates the builder. From here on a failure
 * writes the report too. `bundle` is NULL if none is to be written. */
void driver_begin(struct driver *driver, enum written written, const char *bundle);

/* Ends the process if the builder's step failed. */
void driver_check(struct driver *driver, xorpack_status status, xorpack_error *error);

/* Reads the feeds into the builder. */
void driver_read(struct driver *driver);

/* Once the output is in place: writes the report and the summary, neither of which can fail the
 * run. */
void driver_report(struct driver *driver);
void driver_free(struct driver *driver);
