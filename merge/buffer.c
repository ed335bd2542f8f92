#include "merge/buffer.h"

#include "formats/io/system.h"
#include "merge/fatal.h"
#include "shard/bytes.h"

void *buffer_room(struct buffer *buffer, size_t more) {
    size_t needed = buffer->size + more;
    if (needed > buffer->capacity || !buffer->bytes) {
        /* Room that is never touched costs nothing, and saves moving. */
        size_t capacity = pages_size(needed + needed / 8 + buffer->size);
        uint8_t *bytes = must_have(pages_allocate(capacity));
        if (buffer->bytes) memcpy(bytes, buffer->bytes, buffer->size);
        pages_free(buffer->bytes, buffer->capacity);
        *buffer = (struct buffer){bytes, buffer->size, capacity};
    }
    return buffer->bytes + buffer->size;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size) {
    if (size) memcpy(buffer_room(buffer, size), bytes, size);
    buffer->size += size;
}

void buffer_free(struct buffer *buffer) {
    pages_free(buffer->bytes, buffer->capacity);
    *buffer = (struct buffer){0};
}
