/* The image that a generation's bundle and patch make. */
#pragma once

#include "formats/bundle/stored.h"
#include "formats/io/staged.h"
#include "pipeline/release/manifest.h"

/* A generation's files, open. */
struct generation_files {
    struct stored bundle, patch;
    bool patched;
};

/* The patch may be NULL. Close them whatever the status. */
xorpack_status generation_files_open(struct generation_files *files, const char *bundle,
                                     const char *patch, xorpack_error *error);
void generation_files_close(struct generation_files *files);

/* Reads and checks all of both files. */
xorpack_status generation_unpack(const struct generation_files *files, struct staged_file *into,
                                 unsigned threads, xorpack_error *error);

/* Finds out whether the file is that generation's image, with every byte right. */
xorpack_status image_check(const char *path, const struct generation *wanted, unsigned threads,
                           bool *right, xorpack_error *error);
