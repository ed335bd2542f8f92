/* --report: JSON about a run, whether it ends well or not. */
#pragma once

#include "pipeline/cli/outcome.h"

/* "-" is stdout. `failure` is the message, or NULL. */
xorpack_status report_write(const char *path, const struct outcome *outcome, const char *failure,
                            xorpack_error *error);
