/* What a release says of itself: docs/operations.md. */
#pragma once

#include "formats/bundle/index.h"
#include "pipeline/release/blob.h"

enum {
    MAX_NAME = 64,
    MAX_KEPT = 100,
    MAX_WITHDRAWN = 256,
};

/* Larger numbers lose digits in most JSON readers. */
#define MAX_NUMBER (UINT64_C(1) << 53)

struct id {
    char text[33];
};

struct generation {
    uint64_t number; /* the Unix time in milliseconds, unless the one before was higher */
    uint64_t time;   /* when it was last signed */
    uint64_t keys;
    uint64_t format; /* the version that a node must be able to read */
    char key_rule[32];
    struct id content;   /* of the image */
    struct id set;       /* the same however these keys are split into bundle and patch */
    struct id overrides; /* of the urgent changes in it; empty for none */
    struct blob bundle, patch;
};

struct manifest {
    char name[MAX_NAME + 1];
    size_t count, withdrawn_count;
    struct generation generations[MAX_KEPT]; /* the live one, then earlier ones */
    struct id withdrawn[MAX_WITHDRAWN];      /* of contents and of sets, oldest first */
};

bool name_is_valid(const char *name);

/* Fills in what the index of the filter that nodes will serve can tell. */
void generation_describe(struct generation *generation, const struct index *index);
uint64_t generation_first_signed(const struct generation *generation);
bool generation_has_file(const struct generation *generation, const char *name);

struct id id_of_text(const char *text);
static inline bool id_equal(struct id a, struct id b) { return !strcmp(a.text, b.text); }

/* Makes it the live one, in place of any with the same content, and keeps `keep` in all. */
void manifest_advance(struct manifest *manifest, struct generation live, size_t keep);
bool manifest_has_file(const struct manifest *manifest, const char *name);

void manifest_withdraw(struct manifest *manifest, struct id id);
bool manifest_has_withdrawn(const struct manifest *manifest, const struct generation *generation);
void manifest_reinstate(struct manifest *manifest, const struct generation *generation);
