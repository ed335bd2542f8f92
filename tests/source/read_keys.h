/* A source read to its end on some threads, for the tests and the fuzzer. */
#pragma once

#include "formats/source/file_source.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_THREADS = 8 };

struct keys_read {
    xorpack_error error;
    struct source_totals totals;
};

static inline xorpack_status ignore_batch(void *context, const struct batch *batch,
                                          xorpack_error *error) {
    (void)context;
    (void)batch;
    (void)error;
    return XORPACK_OK;
}

struct reading_thread {
    pthread_t id;
    struct source *source;
    struct cursor *cursor;
};

static inline void *read_to_the_end(void *argument) {
    struct reading_thread *thread = argument;
    while (thread->source->kind->step(thread->cursor)) continue;
    thread->source->kind->leave(thread->cursor);
    return NULL;
}

/* It frees the source. `sinks` has one for each thread, or is NULL. */
static inline struct keys_read read_source(struct source *source, struct read_options options,
                                           unsigned count, const struct sink *sinks) {
    struct keys_read read = {0};
    struct reading_thread threads[MOST_THREADS];
    if (source->kind->begin(source, &options, &read.error)) abort();
    for (unsigned i = 0; i < count; i++) {
        struct sink sink = sinks ? sinks[i] : (struct sink){.take = ignore_batch};
        threads[i] =
            (struct reading_thread){.source = source, .cursor = source->kind->join(source, sink)};
    }
    while (!source->kind->settled(source) && source->kind->step(threads[0].cursor)) continue;
    for (unsigned i = 1; i < count; i++)
        if (pthread_create(&threads[i].id, NULL, read_to_the_end, &threads[i])) abort();
    read_to_the_end(&threads[0]);
    for (unsigned i = 1; i < count; i++) pthread_join(threads[i].id, NULL);
    source->kind->finish(source, &read.totals, &read.error);
    source_free(source);
    return read;
}

static inline struct source *share_of(const char *path, const struct input_options *options,
                                      size_t chunk_size, unsigned task, unsigned tasks) {
    struct source *source;
    if (source_of_share(&source, &path, 1, options, task, tasks, NULL)) abort();
    source_set_chunk_size(source, chunk_size);
    return source;
}

static inline struct read_options reading_as(xorpack_key_type type) {
    return (struct read_options){.rule.type = type, .window_memory = 9 << 20};
}
