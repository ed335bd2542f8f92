#include "formats/io/buffer.h"

#include "formats/io/system.h"

#include <string.h>

/* The margin spares a move when the next request is a little larger. */
uint64_t buffer_cost(size_t size) { return pages_size(size + size / 128); }

xorpack_status buffer_reserve(struct buffer *buffer, size_t more, xorpack_error *error) {
    if (buffer->bytes && buffer->size + more <= buffer->capacity) return XORPACK_OK;
    if (!buffer->size) buffer_free(buffer);
    struct buffer larger = {buffer->budget, NULL, buffer->size,
                            buffer_cost(buffer->size + buffer->size / 2 + more)};
    if (larger.budget && !budget_reserve(larger.budget, larger.capacity))
        return error_over_budget(error);
    larger.bytes = pages_allocate(larger.capacity);
    if (!larger.bytes) {
        buffer_free(&larger);
        return error_no_memory(error);
    }
    if (buffer->bytes) memcpy(larger.bytes, buffer->bytes, buffer->size);
    buffer_free(buffer);
    *buffer = larger;
    return XORPACK_OK;
}

xorpack_status buffer_append(struct buffer *buffer, const void *bytes, size_t size,
                             xorpack_error *error) {
    if (!size) return XORPACK_OK;
    TRY(buffer_reserve(buffer, size, error));
    memcpy(buffer_end(buffer), bytes, size);
    buffer->size += size;
    return XORPACK_OK;
}

void buffer_free(struct buffer *buffer) {
    pages_free(buffer->bytes, buffer->capacity);
    if (buffer->budget) budget_release(buffer->budget, buffer->capacity);
    *buffer = (struct buffer){.budget = buffer->budget};
}
