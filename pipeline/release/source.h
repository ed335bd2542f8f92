/* A release being read, from a directory or a web server. */
#pragma once

#include "pipeline/release/http.h"
#include "pipeline/release/manifest.h"
#include "pipeline/release/minisign.h"

struct network {
    unsigned retries, timeout;
    const char *ca_file;
};

struct source {
    const char *place;
    struct http *http; /* NULL for a directory */
    unsigned max_retries;
    uint64_t received, retries;
};

void source_open(struct source *source, const char *location, const struct network *network);
void source_close(struct source *source);

struct signature source_read_signature(struct source *source, const struct keyring *ring);

/* Checks it against the signature, unless the signer is not known. */
void source_read_manifest(struct source *source, const struct signature *signature,
                          struct manifest *manifest);

/* Sees that the directory has the blob. What a broken run fetched is kept for the next. */
void source_download(struct source *source, const struct blob *blob, const char *directory);
