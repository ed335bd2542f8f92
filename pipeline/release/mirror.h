/* A release being read, from a directory or a web server. */
#pragma once

#include "pipeline/release/http.h"
#include "pipeline/release/manifest.h"
#include "pipeline/release/minisign.h"

struct network {
    unsigned retries, timeout;
    const char *ca_file;
};

struct mirror {
    const char *place;
    struct http *http; /* NULL for a directory */
    unsigned max_retries;
    uint64_t received, retries;
};

void mirror_open(struct mirror *mirror, const char *location, const struct network *network);
void mirror_close(struct mirror *mirror);

struct signature mirror_read_signature(struct mirror *mirror, const struct keyring *ring);

/* Checks it against the signature, unless the signer is not known. */
void mirror_read_manifest(struct mirror *mirror, const struct signature *signature,
                          struct manifest *manifest);

/* Sees that the directory has the blob. What a broken run fetched is kept for the next. */
void mirror_download(struct mirror *mirror, const struct blob *blob, const char *directory);
