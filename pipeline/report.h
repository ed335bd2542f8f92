/* What a run did: a summary on stderr, and JSON in --report whether it ends well or not. */
#pragma once

#include "formats/bundle/index.h"
#include "merge/buffer.h"
#include "shard/build.h"

/* A failed shard has one of these for each attempt, in a row. */
struct failed_attempt {
    uint64_t layer, shard, keys;
    struct attempt attempt;
};

struct report {
    const char *path; /* NULL for none */
    bool quiet, is_patch;
    double began;
    uint64_t keys_read, duplicates, empty, excluded, retries;
    struct shown first_key;
    struct buffer failures;
    struct recipe recipe;
    xorpack_info result;
    uint64_t size;
    uint64_t added, removed, base_size; /* of a patch */
};

#define REPORT_OPENING "{\"xorpack\": "

/* From here on a fatal error writes the report too. */
void report_begin(struct report *report);

/* Ends the run with every failed shard listed, if there is one. */
void report_require_built(const struct report *report);

/* Tells of the file that was written. */
void report_finish(struct report *report, const char *output);
