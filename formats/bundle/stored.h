/* A bundle or an image whose index is validated, and whose frames are read on demand. */
#pragma once

#include "formats/bundle/frame.h"

struct stored {
    int fd;                /* -1 for a buffer */
    const uint8_t *buffer; /* the whole file, if it is in memory */
    uint64_t size;
    struct shown name;
    struct index index;
};

/* After any of these, close it whatever the status. The descriptor is then closed too. */
xorpack_status stored_open(struct stored *stored, const char *path, xorpack_error *error);
xorpack_status stored_open_fd(struct stored *stored, int fd, const char *name,
                              xorpack_error *error);
xorpack_status stored_open_buffer(struct stored *stored, const void *buffer, size_t size,
                                  xorpack_error *error);
void stored_close(struct stored *stored);

/* Refuses a patch, which answers nothing without its base. */
xorpack_status stored_require_filter(const struct stored *stored, xorpack_error *error);

/* One thread's buffers. Start it zeroed. */
struct frame_reader {
    ZSTD_DCtx *zstd;
    uint8_t *scratch;
    size_t scratch_size;
};
void frame_reader_free(struct frame_reader *reader);

/* The most that a frame_reader takes for this frame. */
uint64_t frame_reader_memory(const struct stored *stored, const struct layer *layer,
                             uint64_t frame);

/* Fills `table`, which PACKING_SLACK bytes follow, and checks it. */
xorpack_status stored_read_frame(const struct stored *stored, struct frame_reader *reader,
                                 const struct layer *layer, uint64_t frame, uint8_t *table,
                                 xorpack_error *error);
xorpack_status stored_check_table(const struct stored *stored, const struct layer *layer,
                                  uint64_t frame, const uint8_t *table, xorpack_error *error);
