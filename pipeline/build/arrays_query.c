/* The queries of xorpack_build.h, over libxorpack's public calls. */
#include "formats/io/machine.h"
#include "formats/io/parallel.h"
#include "formats/source/arrays/arrow_stream.h"
#include "formats/source/arrays/pieces.h"
#include "formats/source/complaint.h"
#include "formats/source/idn.h"
#include "pipeline/build/public.h"

#include <stdlib.h>

struct query {
    const xorpack *set;
    struct key_rule rule;
    xorpack_query_options options;
    struct monitor monitor;
    struct pieces pieces; /* of the window that is being answered */
    bool *answers;
    size_t count, room;
};

struct asker {
    struct query *query;
    struct decoded decoded;
};

static struct key_rule rule_of(const xorpack *set) {
    xorpack_info info = {.size = sizeof info};
    xorpack_describe(set, &info);
    return (struct key_rule){.type = info.key_type, .digest_length = info.digest_length};
}

/* Gives a key that libxorpack rejected its second chance. False if it is no key and not blank. */
static bool ask_again(const xorpack *set, const struct key_rule *rule, struct text key,
                      bool *answer) {
    struct ascii_name room;
    struct key_form form;
    struct text ascii = key_to_ascii(rule, key, &room);
    enum key_verdict verdict = key_understand(rule, ascii, &form);
    *answer = verdict == KEY_OK && xorpack_may_contain(set, ascii.bytes, ascii.length);
    return verdict == KEY_BLANK || key_acceptable(rule, verdict);
}

xorpack_status xorpack_query_key(const xorpack *set, const void *key, size_t length, bool *answer,
                                 xorpack_error *error) {
    const struct key_rule rule = rule_of(set);
    struct text text = {key, length};
    xorpack_error failure;
    xorpack_status status = XORPACK_OK;
    if (!ask_again(set, &rule, text, answer))
        status = error_set(&failure, XORPACK_ERROR_ARGUMENT, "%s", key_complaint(&rule, text).text);
    return public_result(status, &failure, error);
}

static xorpack_status ask_text(const struct query *query, const struct decoded *decoded,
                               uint64_t first_row, xorpack_error *error) {
    bool *answers = query->answers + first_row, valid[BATCH_KEYS];
    /* The text rules reject only blank keys, whose "no" stands. */
    bool is_typed = !key_type_is_text(query->rule.type);
    xorpack_ask_many(query->set, decoded->keys, decoded->lengths, decoded->count, answers,
                     is_typed ? valid : NULL);
    for (size_t i = 0; is_typed && i < decoded->count; i++) {
        struct text key = {decoded->keys[i], decoded->lengths[i]};
        if (!valid[i] && !ask_again(query->set, &query->rule, key, &answers[i]) &&
            !query->options.lenient)
            return refuse_row(first_row + i, key_complaint(&query->rule, key).text, error);
    }
    return XORPACK_OK;
}

static xorpack_status ask_decoded(void *context, uint64_t first_row, xorpack_error *error) {
    const struct asker *asker = context;
    const struct decoded *decoded = &asker->decoded;
    if (!decoded->numbers) return ask_text(asker->query, decoded, first_row, error);
    bool *answers = asker->query->answers + first_row;
    xorpack_may_contain_many_u64(asker->query->set, decoded->numbers, decoded->count, answers);
    for (size_t i = 0; decoded->nulls && i < decoded->count; i++)
        answers[i] &= !decoded->is_null[i];
    return XORPACK_OK;
}

/* A bad key is left with the pieces, which know whose came first. */
static xorpack_status ask_pieces(void *context, unsigned thread, xorpack_error *error) {
    (void)thread;
    struct query *query = context;
    struct asker *asker = malloc(sizeof *asker);
    if (!asker) return error_no_memory(error);
    asker->query = query;
    while (!query->monitor.stopping &&
           pieces_step(&query->pieces, query->rule.type, &asker->decoded, ask_decoded, asker))
        query->monitor.done = pieces_progress(&query->pieces);
    free(asker);
    return XORPACK_OK;
}

static xorpack_status make_room(struct query *query, size_t count, xorpack_error *error) {
    if (count <= query->room) return XORPACK_OK;
    size_t room = max_u64(count, 2 * query->room);
    bool *answers = realloc(query->answers, room);
    if (!answers) return error_no_memory(error);
    query->answers = answers;
    query->room = room;
    return XORPACK_OK;
}

static xorpack_status ask_window(void *context, const struct chunks *window, xorpack_error *error) {
    struct query *query = context;
    TRY(make_room(query, window->end_row, error));
    query->count = window->end_row;
    query->pieces = pieces_of(window);
    query->monitor.total = chunks_total(window);
    unsigned useful = pieces_most_threads(window);
    if (useful == 1) TRY(ask_pieces(query, 0, error));
    else {
        if (!query->options.threads) query->options.threads = machine_threads();
        unsigned threads = (unsigned)min_u64(query->options.threads, useful);
        TRY(parallel_run(&query->monitor, threads, ask_pieces, query, error));
    }
    TRY(pieces_status(&query->pieces, error));
    return window->more_may_follow ? monitor_poll(&query->monitor, error) : XORPACK_OK;
}

static bool report_progress(const struct monitor *monitor) {
    const xorpack_query_options *options = monitor->context;
    xorpack_progress progress = {monitor->step, monitor->unit, monitor->done, monitor->total};
    return options->progress(options->progress_context, &progress);
}

static xorpack_status ask_stream(struct query *query, struct ArrowArrayStream *stream,
                                 const xorpack_query_options *options, xorpack_error *error) {
    if (options) {
        TRY(public_check_size(options, options->size, sizeof *options, error));
        query->options = *options;
    }
    query->monitor.report = query->options.progress ? report_progress : NULL;
    query->monitor.context = &query->options;
    TRY(monitor_begin(&query->monitor, "asking", "keys", 0, error));
    TRY(make_room(query, 1, error));
    return arrow_stream_read(stream, query->rule.type, ask_window, query, error);
}

xorpack_status xorpack_query_arrow(const xorpack *set, struct ArrowArrayStream *stream,
                                   const xorpack_query_options *options, bool **answers,
                                   size_t *count, xorpack_error *error) {
    struct query query = {.set = set, .rule = rule_of(set)};
    xorpack_error failure;
    xorpack_status status = ask_stream(&query, stream, options, &failure);
    arrow_stream_release(stream);
    if (status) free(query.answers);
    *answers = status ? NULL : query.answers;
    *count = status ? 0 : query.count;
    return public_result(status, &failure, error);
}
