/* The first step: key files read on all threads, into a sink or into a store. */
#pragma once

#include "formats/source/reader.h"
#include "pipeline/store.h"

/* Key files with the options that describe them. */
struct keys {
    struct input_list files;
    struct input_options options;
    bool given; /* an empty directory is given, yet has no files */
};

void keys_list(struct keys *keys, const char *const *paths, size_t count,
               struct input_options options);

/* How threads get and give up their sinks. */
struct consumer {
    void *context;
    void *(*join)(void *context);
    void (*take)(void *worker, const struct hashed_batch *batch);
    void (*flush)(void *worker); /* if not NULL, it is called in input order */
    void (*leave)(void *worker); /* may be NULL */
    uint64_t memory;             /* for each thread */
};

/* Sets the rule's digest length if the keys are the first to show it. */
struct reader_totals keys_read(const struct keys *keys, struct key_rule *rule,
                               const struct machine *machine, struct consumer consumer);

struct reader_totals partition(const struct keys *keys, struct key_rule *rule, struct store *store);

/* Changes the rule to that of any saved hashes or raw numbers among the first files. */
void keys_imply_rule(const struct keys *keys, struct key_rule *rule);
