/* What a run tells people, on stderr. */
#pragma once

#include "pipeline/cli/outcome.h"

void summary_print(const struct outcome *outcome, const char *output);
void summary_print_failures(const struct outcome *outcome);
