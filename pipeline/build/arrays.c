/* The calls of xorpack_build.h that add keys. */
#include "formats/source/arrays/array_source.h"
#include "formats/source/arrays/arrow_stream.h"
#include "pipeline/build/builder.h"

struct target {
    xorpack_builder *builder;
    xorpack_list list;
    bool was_read;
};

static xorpack_status add_chunks(void *context, const struct chunks *chunks, xorpack_error *error) {
    struct target *target = context;
    struct source *source;
    TRY(source_of_chunks(&source, chunks, error));
    xorpack_status status = builder_read(target->builder, target->list, source, error);
    source_free(source);
    target->was_read = true;
    return status;
}

static xorpack_status conclude(xorpack_builder *builder, xorpack_status status,
                               const xorpack_error *failure, xorpack_error *error) {
    return status ? builder_fail(builder, failure, error) : error_set(error, XORPACK_OK, "%s", "");
}

static xorpack_status add_column(xorpack_builder *builder, xorpack_list list, struct column column,
                                 xorpack_error *error) {
    struct target target = {builder, list, false};
    struct chunks chunks = {.columns = &column, .count = 1, .end_row = column.rows};
    bool lacks_text = column.values.type == CELL_TEXT && !column.values.text;
    xorpack_error failure;
    xorpack_status status = column.rows && (!column.values.data || lacks_text)
                                ? error_set(&failure, XORPACK_ERROR_ARGUMENT, "the keys are NULL")
                                : add_chunks(&target, &chunks, &failure);
    return conclude(builder, status, &failure, error);
}

xorpack_status xorpack_builder_add_packed(xorpack_builder *builder, xorpack_list list,
                                          const void *buffer, const uint32_t *offsets, size_t count,
                                          xorpack_error *error) {
    return add_column(builder, list, column_of(CELL_TEXT, 4, offsets, buffer, count), error);
}

xorpack_status xorpack_builder_add_packed64(xorpack_builder *builder, xorpack_list list,
                                            const void *buffer, const uint64_t *offsets,
                                            size_t count, xorpack_error *error) {
    return add_column(builder, list, column_of(CELL_TEXT, 8, offsets, buffer, count), error);
}

xorpack_status xorpack_builder_add_u64(xorpack_builder *builder, xorpack_list list,
                                       const uint64_t *keys, size_t count, xorpack_error *error) {
    return add_column(builder, list, column_of(CELL_UNSIGNED, 8, keys, NULL, count), error);
}

xorpack_status xorpack_builder_add_i64(xorpack_builder *builder, xorpack_list list,
                                       const int64_t *keys, size_t count, xorpack_error *error) {
    return add_column(builder, list, column_of(CELL_SIGNED, 8, keys, NULL, count), error);
}

static xorpack_status add_stream(struct target *target, struct ArrowArrayStream *stream,
                                 xorpack_error *error) {
    const xorpack_builder *builder = target->builder;
    if (builder->failure.status) {
        *error = builder->failure;
        return error->status;
    }
    TRY(arrow_stream_read(stream, builder->options.rule.type, add_chunks, target, error));
    /* A list with no rows was still given, and the builder may want to refuse that. */
    return target->was_read ? XORPACK_OK : add_chunks(target, &(struct chunks){0}, error);
}

xorpack_status xorpack_builder_add_arrow(xorpack_builder *builder, xorpack_list list,
                                         struct ArrowArrayStream *stream, xorpack_error *error) {
    xorpack_error failure;
    xorpack_status status = add_stream(&(struct target){builder, list, false}, stream, &failure);
    arrow_stream_release(stream);
    return conclude(builder, status, &failure, error);
}
