/* A manifest as text: docs/operations.md. */
#pragma once

#include "pipeline/release/manifest.h"

#include <jansson.h>

enum { MANIFEST_VERSION = 1, MAX_MANIFEST = 1 << 20 };

/* These two return NULL when out of memory. The caller frees the result. */
json_t *generation_to_json(const struct generation *generation);
char *manifest_encode(const struct manifest *manifest);

xorpack_status manifest_decode(struct manifest *manifest, const char *text, size_t size,
                               const char *name, xorpack_error *error);

/* Reads one that no signature covers: a node's own state. */
xorpack_status manifest_read(struct manifest *manifest, const char *path, xorpack_error *error);
