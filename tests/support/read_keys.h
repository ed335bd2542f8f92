/* One file through the reader, for the property test and the fuzzer. */
#pragma once

#include "formats/source/reader.h"

#include <pthread.h>
#include <stdlib.h>

struct keys_read {
    xorpack_error error;
    struct reader_totals totals;
};

static void ignore_batch(void *context, const struct hashed_batch *batch) {
    (void)context, (void)batch;
}

static void *read_to_the_end(void *reader) {
    struct reader_thread *thread = reader_join(reader, (struct sink){.take = ignore_batch});
    while (reader_step(thread)) continue;
    reader_leave(thread);
    return NULL;
}

static inline struct keys_read read_keys(const char *path, struct reader_options options,
                                         bool two_threads) {
    struct keys_read result = {0};
    struct input_list list = {0};
    if (input_list_add(&list, path, &result.error)) abort();
    struct reader *reader = reader_create(&list, &options);
    struct reader_thread *first = reader_join(reader, (struct sink){.take = ignore_batch});
    pthread_t second;
    while (!reader_settled(reader) && reader_step(first)) continue;
    if (two_threads && pthread_create(&second, NULL, read_to_the_end, reader)) abort();
    while (reader_step(first)) continue;
    reader_leave(first);
    if (two_threads) pthread_join(second, NULL);
    reader_finish(reader, &result.totals, &result.error);
    input_list_free(&list);
    return result;
}
