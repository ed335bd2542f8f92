#include "pipeline/cli/summary.h"

#include "formats/io/figures.h"
#include "pipeline/cli/progress.h"

#include <inttypes.h>
#include <stdio.h>

static void print_failure(void *context, const xorpack_failed_attempt *attempts, size_t count) {
    (void)context;
    fprintf(stderr,
            "shard %" PRIu64 " of layer %" PRIu64 ", with %" PRIu64 " keys, could not be built:\n",
            attempts->shard, attempts->layer, attempts->keys);
    for (size_t i = 0; i < count; i++)
        fprintf(stderr,
                "  attempt %zu: seed %" PRIu64 ", %" PRIu64 " slots, %" PRIu64 " keys unsolved\n",
                i + 1, attempts[i].seed, attempts[i].slots, attempts[i].unsolved);
}

void summary_print_failures(const struct outcome *outcome) {
    outcome_each_failure(outcome, print_failure, NULL);
}

static void print_count(uint64_t count, const char *what) {
    if (count) fprintf(stderr, ", %s %s", figure_count(count).text, what);
}

static void print_left_out(const struct source_totals *totals) {
    print_count(totals->empty, "empty");
    print_count(totals->skipped, "skipped");
    print_count(totals->bad, "bad");
}

static void print_notes(const char *label, const char *notes) {
    for (const char *end; (end = strchr(notes, '\n')); notes = end + 1, label = "")
        fprintf(stderr, "  %-16s%.*s\n", label, (int)(end - notes), notes);
}

static void print_sources(const struct feeds *feeds) {
    for (size_t i = 0; i < feeds->count; i++) {
        const struct feed *feed = feeds->items[i];
        bool listed = feeds->count > 1 || feed->from_set_file;
        if (listed) {
            fprintf(stderr, "  %-16s%s: %s keys", list_names[feed->list], show(feed->name).text,
                    figure_count(feed->totals.keys).text);
            print_left_out(&feed->totals);
            fputc('\n', stderr);
        }
        print_notes(listed ? "" : "skipped", feed->totals.notes);
    }
}

static void print_keys(const struct outcome *outcome) {
    const struct build_results *results = &outcome->builder->results;
    struct source_totals members = outcome_members(outcome);
    fprintf(stderr, "  keys            %s (%s read, %s duplicates",
            figure_count(results->written.keys).text, figure_count(members.keys).text,
            figure_count(results->duplicates).text);
    print_count(results->excluded, "excluded");
    print_left_out(&members);
    fputs(")\n", stderr);
    if (*results->first_key.text)
        fprintf(stderr, "  first key       %s (as %s)\n", results->first_key.text,
                results->written.key_type_name);
    print_sources(outcome->feeds);
    if (results->allowed)
        fprintf(stderr, "  allow-list      %s entries held in full\n",
                figure_count(results->allowed).text);
}

static void print_filter(const struct outcome *outcome) {
    const struct build_results *results = &outcome->builder->results;
    const xorpack_info *info = &results->written;
    if (outcome->written == WROTE_PATCH)
        fprintf(stderr, "  changes         %s added, %s removed\n",
                figure_count(results->added).text, figure_count(results->removed).text);
    else
        fprintf(stderr, "  shards          %s, %s, %u bits\n", figure_count(info->shards).text,
                info->layout, info->bits);
    fprintf(stderr, "  retries         %s\n", figure_count(results->retries).text);
    fprintf(stderr, "  false positives %s%s\n", figure_rate(info->false_positive_rate).text,
            outcome->builder->lists[LIST_UNIVERSE].given ? " outside the universe, and none in it"
                                                         : "");
}

void summary_print(const struct outcome *outcome, const char *output) {
    const struct build_results *results = &outcome->builder->results;
    bool is_patch = outcome->written == WROTE_PATCH;
    fprintf(stderr, "wrote %s: %s", show(output).text, figure_bytes(results->size).text);
    if (is_patch)
        fprintf(stderr, ", %.2f%% of its base",
                100 * (double)results->size / (double)results->base_size);
    else if (outcome->written == WROTE_BUNDLE && results->written.keys)
        fprintf(stderr, ", %.2f bits a key",
                8 * (double)results->size / (double)results->written.keys);
    fputc('\n', stderr);
    print_keys(outcome);
    if (outcome->written != WROTE_SNAPSHOT) print_filter(outcome);
    fprintf(stderr, "  time            %.2f s, peak memory %s\n", seconds_now() - outcome->began,
            figure_bytes(peak_memory()).text);
    if (is_patch && results->size > results->base_size / 10)
        fputs("The patch is over a tenth of its base, and nodes fetch it again each night: a full "
              "bundle is the better choice.\n",
              stderr);
}
