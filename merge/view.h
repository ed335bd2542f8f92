/* Layers of one or two files as one filter, held a frame at a time, so its size does not matter. */
#pragma once

#include "formats/bundle/stored.h"
#include "formats/io/buffer.h"

struct view {
    unsigned count;
    struct layer layers[MAX_LAYERS]; /* shallow copies: the first acts as the base */
    struct origin {
        const struct stored *file;
        const struct layer *layer;
    } origins[MAX_LAYERS];
};

void view_of_layer(struct view *view, const struct stored *file, const struct layer *layer);

/* The layers of `base`, unless that is NULL, and then those of `file`. */
xorpack_status view_of_files(struct view *view, const struct stored *base,
                             const struct stored *file, xorpack_error *error);

/* Hashes that share this many first bits need the same frames. */
unsigned view_frame_bits(const struct view *view);

/* The most that a window on it takes. */
uint64_t view_memory(const struct view *view);

/* One thread's frames: one of each layer. Start it zeroed. */
struct window {
    struct frame_reader reader;
    struct filter filters[MAX_LAYERS];
    struct held {
        uint64_t frame;
        struct buffer table; /* its size is 0 while it holds no frame */
        struct shard run[1 << MAX_FRAME_SHARD_BITS];
    } held[MAX_LAYERS];
};

/* Loads the frames that this hash needs. */
xorpack_status window_move_to(struct window *window, const struct view *view, uint64_t hash,
                              xorpack_error *error);

/* For up to STACK_BATCH hashes that need the loaded frames. Returns how many answers are true. */
size_t window_answer(const struct window *window, const struct view *view, const uint64_t *hashes,
                     size_t count, bool *answers);
void window_free(struct window *window);

/* Reads and checks every frame on several threads, and hands it to `take` unless that is NULL. */
typedef xorpack_status table_taker(void *context, unsigned layer, uint64_t frame,
                                   const uint8_t *table, xorpack_error *error);
xorpack_status view_read_all(const struct view *view, unsigned threads, table_taker *take,
                             void *context, xorpack_error *error);

/* The same for one file, only for its checksums. */
xorpack_status file_check_all(const struct stored *file, unsigned threads, xorpack_error *error);
