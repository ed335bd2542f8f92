/* A release being read, from a directory or a web server. */
#pragma once

#include "pipeline/release/http.h"
#include "pipeline/release/manifest.h"
#include "pipeline/release/minisign.h"

struct network {
    unsigned retries, timeout;
    const char *ca_file;
};

/* For a directory, setting `place` is all that it takes to open one. */
struct mirror {
    const char *place;
    struct http *http; /* NULL for a directory */
    unsigned max_retries;
    uint64_t received, retries;
};

/* Close it whatever the status. */
xorpack_status mirror_open(struct mirror *mirror, const char *location,
                           const struct network *network, xorpack_error *error);
void mirror_close(struct mirror *mirror);

/* Continues from what the receiver has. `exact`: the file should be as long as the receiver's
 * limit. A file that is too long or too short is for the caller to notice. */
xorpack_status mirror_fetch(struct mirror *mirror, const char *file, struct receiver *receiver,
                            bool exact, xorpack_error *error);

/* Reads the signature and its manifest. The ring may be NULL, as for signature_parse. */
xorpack_status mirror_read_release(struct mirror *mirror, const struct keyring *ring,
                                   struct signature *signature, struct manifest *manifest,
                                   xorpack_error *error);
