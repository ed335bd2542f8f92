/* A set file describes a set once: the filter's options, and each source with its own. */
#pragma once

#include "pipeline/build/feeds.h"
#include "pipeline/cli/options.h"

/* Settings as they are written there. */
extern const struct setting_style set_file_style;

/* Adds its [set] to the request's options, and its other sections to the feeds. */
void set_file_read(const char *path, struct request *request, struct feeds *feeds);
