/* What a release says of itself: docs/operations.md. */
#pragma once

#include "formats/bundle/index.h"
#include "pipeline/release/blob.h"

enum {
    MANIFEST_VERSION = 1,
    MAX_MANIFEST = 1 << 20,
    MAX_NAME = 64,
    MAX_KEPT = 100,
    MAX_WITHDRAWN = 256,
};

struct id {
    char text[33];
};

struct generation {
    uint64_t number, time, keys;
    char key_rule[32];
    struct id content; /* of the image */
    struct id set;     /* the same however these keys are split into bundle and patch */
    struct blob bundle, patch;
};

struct manifest {
    char name[MAX_NAME + 1];
    size_t count, withdrawn_count;
    struct generation generations[MAX_KEPT]; /* the live one, then earlier ones */
    struct id withdrawn[MAX_WITHDRAWN];      /* of contents and of sets, oldest first */
};

bool name_is_valid(const char *name);

/* Fills in the keys, the rule and both ids from the index of what nodes will serve. */
void generation_describe(struct generation *generation, const struct index *index);
bool generation_has_file(const struct generation *generation, const char *name);

static inline bool id_equal(struct id a, struct id b) { return !strcmp(a.text, b.text); }

/* For the caller to free. */
char *manifest_encode(const struct manifest *manifest);
void manifest_decode(struct manifest *manifest, const char *text, size_t size, const char *name);

/* Makes it the live one, in place of any with the same content, and keeps `keep` in all. */
void manifest_advance(struct manifest *manifest, struct generation live, size_t keep);
bool manifest_has_file(const struct manifest *manifest, const char *name);

void manifest_withdraw(struct manifest *manifest, struct id id);
bool manifest_has_withdrawn(const struct manifest *manifest, const struct generation *generation);
void manifest_reinstate(struct manifest *manifest, const struct generation *generation);
