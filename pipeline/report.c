#include "pipeline/report.h"

#include "merge/output.h"
#include "pipeline/progress.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static uint64_t peak_memory(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss * 1024;
}

/* Steps `first` to the next failed shard. Returns how many attempts it had, or 0 at the end. */
static size_t next_failure(const struct report *report, const struct failed_attempt **first,
                           size_t skip) {
    if (!report->failures.size) return 0;
    const struct failed_attempt *end =
        (const void *)(report->failures.bytes + report->failures.size);
    const struct failed_attempt *at = *first =
        skip ? *first + skip : (const void *)report->failures.bytes;
    while (at < end && at->shard == (*first)->shard) at++;
    return (size_t)(at - *first);
}

/* Every shard of a billion keys can fail, and that list is too large to hold as a jansson tree. */
static void print_failures(const struct report *report, FILE *json) {
    const struct failed_attempt *first = NULL;
    const char *comma = "";
    for (size_t count = 0; (count = next_failure(report, &first, count)); comma = ",") {
        fprintf(json,
                "%s\n  {\"layer\": %" PRIu64 ", \"shard\": %" PRIu64 ", \"keys\": %" PRIu64
                ", \"attempts\": [",
                comma, first->layer, first->shard, first->keys);
        for (size_t i = 0; i < count; i++)
            fprintf(json,
                    "%s{\"seed\": %" PRIu32 ", \"slots\": %" PRIu64 ", \"unpeeled\": %" PRIu64 "}",
                    i ? ", " : "", first[i].attempt.seed, first[i].attempt.slots,
                    first[i].attempt.unpeeled);
        fputs("]}", json);
    }
}

static void add_fields(json_t *fields, json_t *more) {
    if (json_object_update_new(fields, must_have(more))) must_have(NULL);
}

static json_t *report_fields(const struct report *report, const char *failure) {
    const xorpack_info *result = &report->result;
    json_t *fields = must_have(
        json_pack("{ss sI sI sI sI sI sf sI}", "status", failure ? "failed" : "ok", "keys_read",
                  (json_int_t)report->keys_read, "duplicates", (json_int_t)report->duplicates,
                  "empty", (json_int_t)report->empty, "excluded", (json_int_t)report->excluded,
                  "retries", (json_int_t)report->retries, "seconds", seconds_now() - report->began,
                  "peak_memory", (json_int_t)peak_memory()));
    if (failure) add_fields(fields, json_pack("{ss}", "error", failure));
    else
        add_fields(fields, json_pack("{sI sI sI sf ss}", "keys", (json_int_t)result->keys, "shards",
                                     (json_int_t)result->shards, "bytes", (json_int_t)report->size,
                                     "false_positive_rate", result->false_positive_rate,
                                     "content_id", result->content_id));
    if (!failure && report->is_patch)
        add_fields(fields, json_pack("{sI sI sI}", "added", (json_int_t)report->added, "removed",
                                     (json_int_t)report->removed, "base_bytes",
                                     (json_int_t)report->base_size));
    return fields;
}

static void write_report(void *context, const char *failure) {
    const struct report *report = context;
    char *text;
    size_t size;
    json_t *fields = report_fields(report, failure);
    FILE *json = must_have(open_memstream(&text, &size));
    fputs(REPORT_OPENING "\"" XORPACK_VERSION "\", ", json);
    bool failed = json_dumpf(fields, json, JSON_EMBED | JSON_REAL_PRECISION(9));
    fputs(", \"failed_shards\": [", json);
    print_failures(report, json);
    fputs("]}\n", json);
    if (failed | ferror(json) | fclose(json) || !text) must_have(NULL);
    if (strcmp(report->path, "-") != 0) output_whole(report->path, 0666, text, size);
    else fwrite(text, 1, size, stdout), fflush(stdout);
    free(text);
    json_decref(fields);
}

void report_begin(struct report *report) {
    report->began = seconds_now();
    if (report->path) fatal_set_hook(write_report, report);
    if (!report->quiet) progress_enable();
}

void report_require_built(const struct report *report) {
    const struct failed_attempt *first = NULL;
    uint64_t shards = 0;
    for (size_t count = 0; (count = next_failure(report, &first, count)); shards++) {
        fprintf(stderr,
                "shard %" PRIu64 " of layer %" PRIu64 ", with %" PRIu64
                " keys, could not be built:\n",
                first->shard, first->layer, first->keys);
        for (size_t i = 0; i < count; i++)
            fprintf(
                stderr,
                "  attempt %zu: seed %" PRIu32 ", %" PRIu64 " slots, %" PRIu64 " keys unpeeled\n",
                i + 1, first[i].attempt.seed, first[i].attempt.slots, first[i].attempt.unpeeled);
    }
    if (!shards) return;
    fatal(
        EXIT_UNBUILDABLE,
        "%" PRIu64 " shard%s failed after %u attempt%s, so nothing was written; %s", shards,
        shards > 1 ? "s" : "", report->recipe.max_attempts,
        report->recipe.max_attempts > 1 ? "s" : "",
        report->recipe.slots_per_1000_keys
            ? "raise --slots-per-key or leave it out, or raise --max-attempts"
        : report->recipe.max_attempts < DEFAULT_ATTEMPTS
            ? "raise --max-attempts"
            : "the keys were probably chosen against this seed: change --seed, and keep it secret");
}

static void print_summary(const struct report *report, const char *output) {
    const xorpack_info *result = &report->result;
    fprintf(stderr, "wrote %s: %s", show(output).text, figure_bytes(report->size).text);
    if (report->is_patch)
        fprintf(stderr, ", %.2f%% of its base",
                100 * (double)report->size / (double)report->base_size);
    else if (result->keys)
        fprintf(stderr, ", %.2f bits a key", 8 * (double)report->size / (double)result->keys);
    fprintf(stderr, "\n  keys            %s (%s read, %s duplicates",
            figure_count(result->keys).text, figure_count(report->keys_read).text,
            figure_count(report->duplicates).text);
    if (report->excluded) fprintf(stderr, ", %s excluded", figure_count(report->excluded).text);
    if (report->empty)
        fprintf(stderr, "; %s empty lines or cells skipped", figure_count(report->empty).text);
    fputs(")\n", stderr);
    if (*report->first_key.text)
        fprintf(stderr, "  first key       %s (as %s)\n", report->first_key.text,
                result->key_type_name);
    if (report->is_patch)
        fprintf(stderr, "  changes         %s added, %s removed\n",
                figure_count(report->added).text, figure_count(report->removed).text);
    else
        fprintf(stderr, "  shards          %s, %s, %u bits\n", figure_count(result->shards).text,
                result->layout, result->bits);
    fprintf(stderr, "  retries         %s\n", figure_count(report->retries).text);
    fprintf(stderr, "  false positives %s\n", figure_rate(result->false_positive_rate).text);
    fprintf(stderr, "  time            %.2f s, peak memory %s\n", seconds_now() - report->began,
            figure_bytes(peak_memory()).text);
    if (report->is_patch && report->size > report->base_size / 10)
        fputs("The patch is over a tenth of its base, and nodes fetch it again each night: a full "
              "bundle is the better choice.\n",
              stderr);
}

void report_finish(struct report *report, const char *output) {
    fatal_set_hook(NULL, NULL);
    if (report->path) write_report(report, NULL);
    if (!report->quiet) print_summary(report, output);
}
