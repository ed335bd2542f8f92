/* Memory that is reused, because touching fresh pages costs several times as much. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
struct buffer {
    uint8_t *bytes;
    size_t size, capacity;
};

/* Room for `more` bytes after the `size` in use, which are kept. Returns that room. */
void *buffer_room(struct buffer *buffer, size_t more);
void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_free(struct buffer *buffer);
