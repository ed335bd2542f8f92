#include "formats/source/arrays/pieces.h"

#include "formats/io/machine.h"

#include <stdatomic.h>

/* Enough work to outweigh starting a thread for it. */
enum { PIECE_ROWS = 16 * BATCH_KEYS };

/* Pieces are taken in order and each is read to its end or its own failure, so the earliest failure
 * is always among those that are found. */
static void fail_at(struct pieces *pieces, uint64_t row, const xorpack_error *error) {
    pieces->next_row = pieces->chunks->end_row;
    pthread_mutex_lock(&pieces->lock);
    if (!pieces->failure.status || row < pieces->failed_row) {
        pieces->failed_row = row;
        pieces->failure = *error;
    }
    pthread_mutex_unlock(&pieces->lock);
}

bool pieces_step(struct pieces *pieces, xorpack_key_type type, struct decoded *decoded,
                 batch_taker *take, void *context) {
    uint64_t row = atomic_fetch_add(&pieces->next_row, PIECE_ROWS);
    uint64_t end = min_u64(row + PIECE_ROWS, pieces->chunks->end_row);
    if (row >= end) return false;
    for (; row < end; row += decoded->count) {
        xorpack_error error;
        if (chunks_decode(pieces->chunks, type, row, end, decoded, &error) ||
            take(context, row, &error)) {
            fail_at(pieces, row, &error);
            return false;
        }
    }
    return true;
}

unsigned pieces_most_threads(const struct chunks *chunks) {
    uint64_t count = divide_up(chunks->end_row - chunks->first_row, PIECE_ROWS);
    return (unsigned)min_u64(max_u64(count, 1), MAX_THREADS);
}

uint64_t pieces_progress(const struct pieces *pieces) {
    return min_u64(pieces->next_row, pieces->chunks->end_row);
}

xorpack_status pieces_status(const struct pieces *pieces, xorpack_error *error) {
    if (!pieces->failure.status) return XORPACK_OK;
    return error_set(error, pieces->failure.status, "%s", pieces->failure.message);
}
