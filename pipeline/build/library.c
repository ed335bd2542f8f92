/* The calls of xorpack_build.h that create and finish. Those that add are in arrays.c. */
#include "pipeline/build/builder.h"
#include "pipeline/build/bundle.h"
#include "pipeline/build/public.h"

xorpack_status xorpack_builder_create(xorpack_builder **out, const char *path,
                                      const xorpack_build_options *options, xorpack_error *error) {
    const xorpack_build_options defaults = {.size = sizeof defaults};
    if (out) *out = NULL;
    if (!out || !path || !*path)
        return error_set(error, XORPACK_ERROR_ARGUMENT, "out or path is missing");
    if (!options) options = &defaults;
    TRY(public_check_size(options, options->size, sizeof *options, error));
    xorpack_error failure;
    xorpack_status status = builder_create(out, path, options, &failure);
    if (!status) (*out)->style = &public_style;
    return public_result(status, &failure, error);
}

static void summarise(const xorpack_builder *builder, xorpack_build_summary *summary) {
    const struct build_results *results = &builder->results;
    xorpack_build_summary whole = {
        .size = summary->size,
        .keys = results->written.keys,
        .keys_read = builder->lists[LIST_MEMBERS].keys,
        .duplicates = results->duplicates,
        .excluded = results->excluded,
        .empty = builder->lists[LIST_MEMBERS].empty,
        .shards = results->written.shards,
        .retries = results->retries,
        .bytes = results->size,
        .false_positive_rate = results->written.false_positive_rate,
        .bits = results->written.bits,
        .key_type_name = results->written.key_type_name,
        .layout = results->written.layout,
    };
    memcpy(whole.content_id, results->written.content_id, sizeof whole.content_id);
    memcpy(summary, &whole, min_u64(summary->size, sizeof whole));
}

xorpack_status xorpack_builder_finish(xorpack_builder *builder, xorpack_build_summary *summary,
                                      xorpack_error *error) {
    xorpack_error failure = builder->failure;
    if (failure.status || bundle_build(builder, &failure))
        return builder_fail(builder, &failure, error);
    if (summary) summarise(builder, summary);
    builder_release(builder);
    error_fill(&builder->failure, XORPACK_ERROR_ARGUMENT, "the builder has finished");
    return error_set(error, XORPACK_OK, "%s", "");
}

size_t xorpack_builder_failures(const xorpack_builder *builder,
                                const xorpack_failed_attempt **attempts) {
    *attempts = (const void *)builder->results.failures.bytes;
    return builder->results.failures.size / sizeof **attempts;
}
