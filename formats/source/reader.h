/* The one reader of keys. Threads take chunks of its files in turn, and each hands batches of
 * hashes to its own sink. The keys are the same however the chunks fall. */
#pragma once

#include "formats/source/text/split.h"

struct hashed_batch {
    size_t count;
    uint64_t hashes[BATCH_KEYS];
    const struct key_batch *text; /* NULL for raw numbers and saved hashes */
    const uint64_t *numbers;      /* NULL for all but raw numbers */
};

struct sink {
    void (*take)(void *context, const struct hashed_batch *batch);
    void (*flush)(void *context); /* if in_order: after each chunk, in input order */
    void *context;
};

struct reader_options {
    struct input_options input;
    struct key_rule rule;
    bool in_order;
    int window_log;    /* 0 for 8 MiB, which is all that zstd uses unless told --long or --ultra */
    size_t chunk_size; /* 0 for what is fastest; else from 8 to MAX_LINE */
};

struct reader_totals {
    struct tally keys;
    uint64_t empty;         /* blank lines and empty cells */
    struct key_rule rule;   /* with the digest length that was found */
    struct shown first_key; /* as the rule understood it */
};

/* What one thread may touch, apart from a zstd window. */
enum { READER_THREAD_MEMORY = 6 << 20 };

struct reader;
struct reader_thread;

/* These return NULL when out of memory. */
struct reader *reader_create(const struct input_list *list, const struct reader_options *options);
struct reader_thread *reader_join(struct reader *reader, struct sink sink);

/* Reads one chunk; false when none is left. The first key may set the digest length, so only one
 * thread may step until reader_settled. */
bool reader_step(struct reader_thread *thread);
bool reader_settled(const struct reader *reader);
void reader_leave(struct reader_thread *thread);

/* Bytes of the listed files that are read so far. Any thread may ask. */
uint64_t reader_progress(const struct reader *reader);

/* Frees the reader, once all threads have left. The error is the earliest that was found. */
xorpack_status reader_finish(struct reader *reader, struct reader_totals *totals,
                             xorpack_error *error);
