/* Memory that grows and is reused, because touching fresh pages costs several times as much. */
#pragma once

#include "formats/io/budget.h"
#include "formats/io/error.h"

/* It starts zeroed, but for its budget. */
struct buffer {
    struct budget *budget; /* pays for the capacity, unless it is NULL */
    uint8_t *bytes;
    size_t size, capacity;
};

/* Makes room for `more` bytes after the `size` in use, which are kept. XORPACK_ERROR_LIMIT means
 * that the budget is spent. */
xorpack_status buffer_reserve(struct buffer *buffer, size_t more, xorpack_error *error);
xorpack_status buffer_append(struct buffer *buffer, const void *bytes, size_t size,
                             xorpack_error *error);

/* It can be used again afterwards. */
void buffer_free(struct buffer *buffer);

/* What a budget is charged for a buffer that is reserved in one go. */
uint64_t buffer_cost(size_t size);

static inline void *buffer_end(const struct buffer *buffer) { return buffer->bytes + buffer->size; }

static inline xorpack_status error_over_budget(xorpack_error *error) {
    return error_set(error, XORPACK_ERROR_LIMIT, "the memory cap is too low");
}
