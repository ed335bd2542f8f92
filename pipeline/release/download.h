/* Brings a blob from a mirror into a node's directory. */
#pragma once

#include "pipeline/release/directory.h"
#include "pipeline/release/mirror.h"

/* Does nothing if the blob is there. What a broken run fetched is kept for the next. */
xorpack_status download(struct mirror *mirror, const struct blob *blob,
                        const struct directory *directory, xorpack_error *error);
