#include "pipeline/spill/read.h"

#include "formats/io/turn.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct reading_thread {
    struct intake intake;
    struct cursor *cursor;
};

struct reading {
    struct source *source;
    struct monitor *monitor;
    struct turn settled; /* passes once the other threads may start */
    struct reading_thread threads[];
};

struct text batch_key(const struct batch *batch, size_t i, char digits[NUMBER_TEXT_SIZE]) {
    if (batch->keys) return (struct text){batch->keys[i], batch->lengths[i]};
    if (!batch->numbers) return (struct text){digits, 0};
    snprintf(digits, NUMBER_TEXT_SIZE, "%" PRIu64, batch->numbers[i]);
    return text_of(digits);
}

static bool step(struct reading *reading, struct cursor *cursor) {
    const struct source *source = reading->source;
    bool more = !reading->monitor->stopping && source->kind->step(cursor);
    reading->monitor->done = source->kind->progress(source);
    return more;
}

static xorpack_status read_pieces(void *context, unsigned thread, xorpack_error *error) {
    struct reading *reading = context;
    const struct source *source = reading->source;
    struct cursor **cursor = &reading->threads[thread].cursor;
    (void)error; /* the source keeps it, since it knows which of several came first in the input */
    if (thread) turn_wait(&reading->settled, 1, 0);
    while (!thread && !source->kind->settled(source) && step(reading, *cursor)) continue;
    if (!thread) turn_pass(&reading->settled);
    while (step(reading, *cursor)) continue;
    source->kind->leave(*cursor);
    *cursor = NULL;
    return XORPACK_OK;
}

static xorpack_status join(struct reading_thread *thread, struct source *source,
                           const struct consumer *consumer, xorpack_error *error) {
    thread->intake.context = consumer->context;
    if (consumer->store) TRY(appender_open(&thread->intake.appender, consumer->store, error));
    struct sink sink = {consumer->take, consumer->flush, &thread->intake};
    thread->cursor = source->kind->join(source, sink);
    return thread->cursor ? XORPACK_OK : error_no_memory(error);
}

static xorpack_status read_on_threads(struct source *source, struct monitor *monitor,
                                      const struct consumer *consumer, unsigned threads,
                                      xorpack_error *error) {
    struct reading *reading = calloc(1, sizeof *reading + threads * sizeof *reading->threads);
    if (!reading) return error_no_memory(error);
    reading->source = source;
    reading->monitor = monitor;
    xorpack_status status = XORPACK_OK;
    for (unsigned i = 0; !status && i < threads; i++)
        status = join(&reading->threads[i], source, consumer, error);
    if (!status) status = parallel_run(monitor, threads, read_pieces, reading, error);
    for (struct reading_thread *thread = reading->threads; thread < reading->threads + threads;
         thread++) {
        if (thread->cursor) source->kind->leave(thread->cursor);
        appender_close(thread->intake.appender);
        buffer_free(&thread->intake.buffer);
    }
    free(reading);
    return status;
}

static unsigned choose_threads(const struct source *source, const struct workspace *workspace,
                               uint64_t each) {
    uint64_t working = workspace_working_share(workspace);
    uint64_t fitting =
        workspace_threads_within(workspace, source->may_decompress ? working / 4 : working, each);
    uint64_t appending =
        workspace_threads_within(workspace, workspace_store_share(workspace), 2 * APPENDER_MEMORY);
    return (unsigned)min_u64(min_u64(fitting, appending), max_u64(source->most_threads, 1));
}

static uint64_t appenders_cost(const struct consumer *consumer, unsigned threads) {
    return consumer->store ? store_appenders_cost(consumer->store, threads) : 0;
}

static xorpack_status read_whole(struct source *source, const struct read_options *options,
                                 struct workspace *workspace, const struct consumer *consumer,
                                 unsigned threads, struct source_totals *totals,
                                 xorpack_error *error) {
    TRY(monitor_begin(&workspace->monitor, "reading", source->unit, source->size, error));
    TRY(source->kind->begin(source, options, error));
    xorpack_status status = read_on_threads(source, &workspace->monitor, consumer, threads, error);
    xorpack_error own;
    xorpack_status own_status = source->kind->finish(source, totals, status ? &own : error);
    if (status || !own_status || !totals->window_wanted) return status ? status : own_status;
    workspace->window_wanted = totals->window_wanted;
    return error->status = XORPACK_ERROR_LIMIT;
}

xorpack_status source_read(struct source *source, const struct key_rule *rule,
                           struct workspace *workspace, const struct consumer *consumer,
                           struct source_totals *totals, xorpack_error *error) {
    uint64_t each = source->cursor_memory + consumer->buffer_memory;
    unsigned threads = choose_threads(source, workspace, each);
    uint64_t windows = source->may_decompress ? workspace_window_share(workspace) : 0;
    uint64_t cursors = threads * each;
    TRY(stores_make_room(workspace, cursors + windows + appenders_cost(consumer, threads), error));

    /* Under the smallest caps the windows get what is left: most files need none. */
    uint64_t appenders = appenders_cost(consumer, threads);
    TRY(stores_reserve_beside(workspace, cursors + appenders, error));
    windows = min_u64(windows, workspace->budget.left);
    budget_reserve(&workspace->budget, windows);
    budget_release(&workspace->budget, appenders);

    struct read_options options = {*rule, consumer->asks, consumer->flush, windows};
    *totals = (struct source_totals){.rule = *rule};
    xorpack_status status =
        read_whole(source, &options, workspace, consumer, threads, totals, error);
    budget_release(&workspace->budget, cursors + windows);
    return status;
}
