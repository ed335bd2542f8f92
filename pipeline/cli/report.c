#include "pipeline/cli/report.h"

#include "pipeline/build/guard.h"
#include "pipeline/cli/progress.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#define NUMBER(value) ((json_int_t)(value))

struct failure_list {
    FILE *json;
    bool started;
};

/* Every shard of a billion keys can fail, and that list is too large to hold as a jansson tree. */
static void print_failure(void *context, const xorpack_failed_attempt *attempts, size_t count) {
    struct failure_list *list = context;
    fprintf(list->json,
            "%s\n  {\"layer\": %" PRIu64 ", \"shard\": %" PRIu64 ", \"keys\": %" PRIu64
            ", \"attempts\": [",
            list->started ? "," : "", attempts->layer, attempts->shard, attempts->keys);
    for (size_t i = 0; i < count; i++)
        fprintf(list->json,
                "%s{\"seed\": %" PRIu64 ", \"slots\": %" PRIu64 ", \"unpeeled\": %" PRIu64 "}",
                i ? ", " : "", attempts[i].seed, attempts[i].slots, attempts[i].unsolved);
    fputs("]}", list->json);
    list->started = true;
}

/* The rest of these give NULL when memory runs out, and take over the values that they get. */

static json_t *joined(json_t *fields, json_t *more) {
    if (!json_object_update_new(fields, more)) return fields;
    json_decref(fields);
    return NULL;
}

static json_t *source_list(const struct feeds *feeds) {
    json_t *list = json_array();
    for (size_t i = 0; i < feeds->count; i++) {
        const struct feed *feed = feeds->items[i];
        const struct source_totals *totals = &feed->totals;
        if (feed->was_read &&
            json_array_append_new(
                list, json_pack("{ss ss sI sI sI sI}", "list", list_names[feed->list], "name",
                                show(feed->name).text, "keys", NUMBER(totals->keys), "empty",
                                NUMBER(totals->empty), "skipped", NUMBER(totals->skipped), "bad",
                                NUMBER(totals->bad)))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *result_fields(enum written written, const struct build_results *results) {
    const xorpack_info *info = &results->written;
    json_t *fields =
        json_pack("{sI sI}", "keys", NUMBER(info->keys), "bytes", NUMBER(results->size));
    if (written == WROTE_SNAPSHOT) return fields;
    fields = joined(fields, json_pack("{sI sI sf ss}", "shards", NUMBER(info->shards), "allowed",
                                      NUMBER(results->allowed), "false_positive_rate",
                                      info->false_positive_rate, "content_id", info->content_id));
    if (written == WROTE_BUNDLE) return fields;
    return joined(fields,
                  json_pack("{sI sI sI}", "added", NUMBER(results->added), "removed",
                            NUMBER(results->removed), "base_bytes", NUMBER(results->base_size)));
}

static json_t *all_fields(const struct outcome *outcome, const char *failure) {
    static const struct build_results none;
    const struct build_results *results = outcome->builder ? &outcome->builder->results : &none;
    struct source_totals members = outcome_members(outcome);
    json_t *fields =
        json_pack("{ss sI sI sI sI sI sI sI sf sI so}", "status", failure ? "failed" : "ok",
                  "keys_read", NUMBER(members.keys), "duplicates", NUMBER(results->duplicates),
                  "empty", NUMBER(members.empty), "skipped", NUMBER(members.skipped), "bad",
                  NUMBER(members.bad), "excluded", NUMBER(results->excluded), "retries",
                  NUMBER(results->retries), "seconds", seconds_now() - outcome->began,
                  "peak_memory", NUMBER(peak_memory()), "sources", source_list(outcome->feeds));
    return joined(fields, failure ? json_pack("{ss}", "error", failure)
                                  : result_fields(outcome->written, results));
}

/* The caller frees *text either way. */
static bool render(const struct outcome *outcome, const char *failure, char **text, size_t *size) {
    FILE *json = open_memstream(text, size);
    if (!json) return false;
    json_t *fields = all_fields(outcome, failure);
    fputs(REPORT_OPENING "\"" XORPACK_VERSION "\", ", json);
    bool failed = json_dumpf(fields, json, JSON_EMBED | JSON_REAL_PRECISION(9));
    fputs(", \"failed_shards\": [", json);
    outcome_each_failure(outcome, print_failure, &(struct failure_list){json, false});
    fputs("]}\n", json);
    json_decref(fields);
    failed |= ferror(json);
    return !fclose(json) && !failed && *text;
}

static xorpack_status print(const char *text, size_t size, xorpack_error *error) {
    if (fwrite(text, size, 1, stdout) == 1 && !fflush(stdout)) return XORPACK_OK;
    xorpack_status status = error_from_errno(error, "write to", "stdout");
    clearerr(stdout);
    return status;
}

xorpack_status report_write(const char *path, const struct outcome *outcome, const char *failure,
                            xorpack_error *error) {
    char *text = NULL;
    size_t size = 0;
    xorpack_status status = !render(outcome, failure, &text, &size) ? error_no_memory(error)
                            : !strcmp(path, "-")
                                ? print(text, size, error)
                                : staged_write_whole(path, 0666, text, size, error);
    free(text);
    return status;
}
