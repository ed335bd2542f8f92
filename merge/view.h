/* Layers of one or two files as one filter, held a frame at a time, so its size does not matter. */
#pragma once

#include "formats/bundle/stored.h"
#include "merge/buffer.h"

struct view {
    unsigned count;
    struct layer layers[MAX_LAYERS]; /* shallow copies: the first acts as the base */
    struct origin {
        const struct stored *file;
        const struct layer *layer;
    } origins[MAX_LAYERS];
};

void view_add_layer(struct view *view, const struct stored *file, const struct layer *layer);
void view_add_file(struct view *view, const struct stored *file);

/* Hashes that share this many first bits need the same frames. */
unsigned view_frame_bits(const struct view *view);

/* What a window on it may take. */
uint64_t view_memory(const struct view *view);

/* One thread's frames. Start it zeroed. */
struct window {
    struct frame_reader reader;
    struct filter filters[MAX_LAYERS];
    struct held {
        uint64_t frame;
        struct buffer table;
        struct shard run[1 << MAX_FRAME_SHARD_BITS];
    } held[MAX_LAYERS];
};

/* For 1 to STACK_BATCH hashes that need the same frames. Returns how many answers are true. */
size_t window_answer(struct window *window, const struct view *view, const uint64_t *hashes,
                     size_t count, bool *answers);
void window_free(struct window *window);

/* Reads and checks every frame on several threads, and hands it to `take` unless that is NULL. */
typedef void table_taker(void *context, unsigned layer, uint64_t frame, const uint8_t *table);
xorpack_status view_read_all(const struct view *view, unsigned threads, table_taker *take,
                             void *context, xorpack_error *error);

/* The same for one file, only for its checksums. */
xorpack_status file_check_all(const struct stored *file, unsigned threads, xorpack_error *error);
