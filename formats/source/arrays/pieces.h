/* Deals the rows of some chunks out to threads, a piece at a time, and keeps the earliest failure.
 */
#pragma once

#include "formats/source/arrays/column.h"

#include <pthread.h>

struct pieces {
    const struct chunks *chunks;
    _Atomic uint64_t next_row;
    pthread_mutex_t lock;
    uint64_t failed_row;
    xorpack_error failure;
};

static inline struct pieces pieces_of(const struct chunks *chunks) {
    return (struct pieces){
        .chunks = chunks, .next_row = chunks->first_row, .lock = PTHREAD_MUTEX_INITIALIZER};
}

/* Gets each batch of a piece, once it is in the `decoded` that was given to pieces_step. */
typedef xorpack_status batch_taker(void *context, uint64_t first_row, xorpack_error *error);

/* Decodes the next piece. False when none is left, or once any has failed. */
bool pieces_step(struct pieces *pieces, xorpack_key_type type, struct decoded *decoded,
                 batch_taker *take, void *context);

/* At least one. */
unsigned pieces_most_threads(const struct chunks *chunks);

/* The first row that no thread has taken. */
uint64_t pieces_progress(const struct pieces *pieces);

/* Once no thread is stepping. */
xorpack_status pieces_status(const struct pieces *pieces, xorpack_error *error);
