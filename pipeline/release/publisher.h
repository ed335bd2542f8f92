/* A release directory, locked for one change. */
#pragma once

#include "pipeline/release/directory.h"
#include "pipeline/release/manifest.h"
#include "pipeline/release/minisign.h"

struct signing_options {
    const char *directory, *secret_key;
    const char *const *public_keys; /* earlier keys that the live release may be signed by */
    size_t public_key_count;
    notifier *notify;
};

struct publisher {
    struct directory directory;
    struct secret_key key;
    struct keyring ring;
    struct manifest manifest;   /* it has no generations in a new directory */
    struct signature signature; /* that was live */
};

struct published {
    char name[MAX_NAME + 1];
    struct generation generation;
    bool changed; /* false if only the time was renewed */
};

/* Refuses a live release that none of our keys signed: its generation, its figures and its files
 * would all end up under our signature. Close it whatever the status. */
xorpack_status publisher_open(struct publisher *publisher, const struct signing_options *options,
                              xorpack_error *error);
void publisher_close(struct publisher *publisher);

/* Removes the files that neither the live release nor the candidate has. */
void publisher_make_room(const struct publisher *publisher, const struct generation *candidate);

/* Makes this generation live, under a new number unless it is live already. Its files must be in
 * the directory. */
xorpack_status publisher_commit(struct publisher *publisher, struct generation generation,
                                size_t keep, struct published *result, xorpack_error *error);
