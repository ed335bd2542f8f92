#include "pipeline/build/builder.h"

#include "pipeline/build/guard.h"
#include "pipeline/build/lists.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool report_progress(const struct monitor *monitor) {
    const struct build_options *options = monitor->context;
    xorpack_progress progress = {monitor->step, monitor->unit, monitor->done, monitor->total};
    return options->progress(options->progress_context, &progress);
}

static xorpack_status guard_outputs(const struct build_options *options, xorpack_error *error) {
    const char *bundle = options->output.text, *hashes = options->save_hashes.text;
    TRY(guard_distinct(bundle, hashes, error));
    if (*bundle) TRY(guard_output(bundle, PRODUCT_FILTER, options->force, error));
    if (*hashes) TRY(guard_output(hashes, PRODUCT_HASHES, options->force, error));
    return XORPACK_OK;
}

xorpack_status builder_create(xorpack_builder **out, const char *output,
                              const xorpack_build_options *given, xorpack_error *error) {
    xorpack_builder *builder = calloc(1, sizeof *builder);
    *out = NULL;
    if (!builder) return error_no_memory(error);
    struct build_options *options = &builder->options;
    xorpack_status status = options_settle(options, given, output, error);
    if (!status) status = guard_outputs(options, error);
    if (status) {
        free(builder);
        return status;
    }
    workspace_init(&builder->workspace, given->threads, given->memory,
                   options->spill_directory.text);
    builder->workspace.monitor.report = options->progress ? report_progress : NULL;
    builder->workspace.monitor.context = options;
    *out = builder;
    return XORPACK_OK;
}

xorpack_status builder_read(xorpack_builder *builder, xorpack_list list, struct source *source,
                            xorpack_error *error) {
    xorpack_error failure = builder->failure;
    struct source_totals totals;
    if (!failure.status && (unsigned)list > XORPACK_UNIVERSE)
        error_fill(&failure, XORPACK_ERROR_ARGUMENT, "%u is not a list", (unsigned)list);
    if (failure.status || lists_read(builder, (enum list)list, source, &totals, &failure))
        return builder_fail(builder, &failure, error);
    return error_set(error, XORPACK_OK, "%s", "");
}

void builder_release(xorpack_builder *builder) {
    writer_close(&builder->bundle);
    staged_close(&builder->saved.file);
    exclusions_free(&builder->exclusions);
    while (builder->workspace.stores) store_free(builder->workspace.stores);
}

static void advise_cap(const xorpack_builder *builder, xorpack_error *failure) {
    uint64_t least = layout_least_memory(builder->options.recipe.layout);
    size_t length = strlen(failure->message);
    failure->status = XORPACK_ERROR_MEMORY;
    snprintf(failure->message + length, sizeof failure->message - length,
             "; raise " SETTING("memory") " to %" PRIu64 "M",
             workspace_advised_cap(&builder->workspace, least) >> 20);
}

xorpack_status builder_fail(xorpack_builder *builder, const xorpack_error *failure,
                            xorpack_error *error) {
    if (!builder->failure.status) {
        builder->failure = *failure;
        if (failure->status == XORPACK_ERROR_LIMIT) advise_cap(builder, &builder->failure);
        if (builder->style) settings_spell(&builder->failure, builder->style);
        builder_release(builder);
    }
    return error_set(error, builder->failure.status, "%s", builder->failure.message);
}

void xorpack_builder_free(xorpack_builder *builder) {
    if (!builder) return;
    builder_release(builder);
    buffer_free(&builder->results.failures);
    free(builder);
}
