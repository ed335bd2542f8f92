#include "formats/source/arrays/arrow_stream.h"

#include "formats/source/arrays/arrow_column.h"

#include <errno.h>
#include <stdlib.h>

/* A window ends with the array that brings it to one of these. */
enum { WINDOW_BYTES = 8 << 20, WINDOW_ARRAYS = 256 };

struct window {
    struct chunks chunks;
    struct ArrowArray arrays[WINDOW_ARRAYS];
    struct column columns[WINDOW_ARRAYS];
};

static xorpack_status producer_failed(struct ArrowArrayStream *stream, int cause,
                                      xorpack_error *error) {
    const char *message = stream->get_last_error(stream);
    return error_set(error, cause == ENOMEM ? XORPACK_ERROR_MEMORY : XORPACK_ERROR_IO,
                     "the Arrow stream failed: %s", show(message ? message : strerror(cause)).text);
}

static xorpack_status read_type(struct ArrowArrayStream *stream, struct arrow_type *type,
                                xorpack_error *error) {
    struct ArrowSchema schema = {0};
    int cause = stream->get_schema(stream, &schema);
    if (cause) return producer_failed(stream, cause, error);
    xorpack_status status = arrow_type_of(&schema, type, error);
    if (schema.release) schema.release(&schema);
    return status;
}

static xorpack_status window_fill(struct window *window, struct ArrowArrayStream *stream,
                                  const struct arrow_type *type, xorpack_error *error) {
    struct chunks *chunks = &window->chunks;
    for (uint64_t bytes = 0; bytes < WINDOW_BYTES && chunks->count < WINDOW_ARRAYS;) {
        /* How large its arrays are is the producer's choice: only the waiting is ours. */
        chunks->memory = bytes;
        struct ArrowArray *array = &window->arrays[chunks->count];
        array->release = NULL;
        int cause = stream->get_next(stream, array);
        if (cause) return producer_failed(stream, cause, error);
        chunks->more_may_follow = array->release;
        if (!chunks->more_may_follow) break;

        struct column *column = &window->columns[chunks->count++];
        TRY(arrow_column_of(type, array, column, &bytes, error));
        column->first_row = chunks->end_row;
        chunks->end_row += column->rows;
    }
    return XORPACK_OK;
}

static void window_release(struct window *window) {
    struct chunks *chunks = &window->chunks;
    for (size_t i = 0; i < chunks->count; i++) window->arrays[i].release(&window->arrays[i]);
    chunks->count = 0;
    chunks->first_row = chunks->end_row;
}

xorpack_status arrow_stream_read(struct ArrowArrayStream *stream, xorpack_key_type key_type,
                                 window_taker *take, void *context, xorpack_error *error) {
    if (!stream || !stream->release)
        return error_set(error, XORPACK_ERROR_ARGUMENT, "the Arrow stream is NULL or was released");
    struct arrow_type type;
    TRY(read_type(stream, &type, error));
    TRY(cells_suit_rule(&type.empty.values, key_type, error));

    struct window *window = malloc(sizeof *window);
    if (!window) return error_no_memory(error);
    window->chunks = (struct chunks){.columns = window->columns};
    xorpack_status status;
    do {
        status = window_fill(window, stream, &type, error);
        if (!status && window->chunks.end_row > window->chunks.first_row)
            status = take(context, &window->chunks, error);
        window_release(window);
    } while (!status && window->chunks.more_may_follow);
    free(window);
    return status;
}

void arrow_stream_release(struct ArrowArrayStream *stream) {
    if (stream && stream->release) stream->release(stream);
}
