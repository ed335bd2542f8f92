/* Reads a source on as many threads as the memory allows. */
#pragma once

#include "formats/source/source.h"
#include "pipeline/spill/store.h"

/* One thread's state. It is what a consumer's `take` and `flush` get. */
struct intake {
    void *context;
    struct appender *appender; /* if the consumer has a store */
    struct buffer buffer;
};

struct consumer {
    xorpack_status (*take)(void *intake, const struct batch *batch, xorpack_error *error);
    xorpack_status (*flush)(void *intake, xorpack_error *error); /* may be NULL: see struct sink */
    void *context;
    struct store *store;    /* may be NULL */
    uint64_t buffer_memory; /* the most that each thread's buffer takes */
    bool asks;              /* the keys are questions, not a list */
};

xorpack_status source_read(struct source *source, const struct key_rule *rule,
                           struct workspace *workspace, const struct consumer *consumer,
                           struct source_totals *totals, xorpack_error *error);

/* Key i of a batch as text, which is empty for a saved hash. `digits` may come to hold it. */
enum { NUMBER_TEXT_SIZE = 24 };
struct text batch_key(const struct batch *batch, size_t i, char digits[NUMBER_TEXT_SIZE]);
