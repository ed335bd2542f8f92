/* Puts the keys of a source to an open filter, on all threads. */
#pragma once

#include "pipeline/spill/read.h"

struct asking {
    const xorpack *set;
    bool answer; /* the one that selects a key */

    /* The keys are a list, which may hold wildcards and ranges. One of those is selected unless the
     * file shows that all of it gets the other answer. */
    bool is_list;

    /* Unless NULL, it sees every batch. */
    xorpack_status (*observe)(void *context, const struct batch *batch, xorpack_error *error);
    /* Unless NULL, it is asked about each selected key, and true takes the selection back. */
    bool (*excuses)(void *context, const struct batch *batch, size_t i);
    /* Unless NULL, it gets the selected records, each with a newline, in the order of the input. */
    xorpack_status (*print)(void *context, const void *lines, size_t size, xorpack_error *error);
    void *context;

    /* Results, which add up over sources: */
    uint64_t asked;
    _Atomic uint64_t selected;
    struct shown example; /* one selected record */
};

xorpack_status ask_source(struct asking *asking, struct source *source, struct workspace *workspace,
                          xorpack_error *error);
