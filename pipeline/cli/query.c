#include "formats/query/answer.h"
#include "formats/source/complaint.h"
#include "formats/source/idn.h"
#include "merge/view.h"
#include "pipeline/ask/ask.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/sources.h"

#include <inttypes.h>
#include <stdio.h>

struct query {
    struct words keys;
    bool invert, count;
};

static const struct flag query_flags[] = {
    {"key", 'k', "KEY", "ask this key; reads only the frame that it needs", add_word,
     offsetof(struct query, keys)},
    {"invert", 'v', NULL, "select the keys that are certainly not members", set_switch,
     offsetof(struct query, invert)},
    {"count", 'c', NULL, "print only how many were selected", set_switch,
     offsetof(struct query, count)},
    {0},
};

struct frames {
    struct view view;
    struct window window;
};

static bool frames_match(void *context, uint64_t hash) {
    struct frames *frames = context;
    xorpack_error error;
    bool matches;
    must(window_move_to(&frames->window, &frames->view, hash, &error), &error);
    return window_answer(&frames->window, &frames->view, &hash, 1, &matches);
}

static uint64_t ask_given_keys(const char *path, const struct query *query) {
    struct stored file;
    struct frames frames = {0};
    xorpack_error error;
    must(stored_open(&file, path, &error), &error);
    must(stored_require_filter(&file, &error), &error);
    must(view_of_files(&frames.view, NULL, &file, &error), &error);
    const struct key_rule *rule = &file.index.rule;
    uint64_t selected = 0;
    for (size_t i = 0; i < query->keys.count; i++) {
        struct ascii_name room;
        struct text key = key_to_ascii(rule, text_of(query->keys.items[i]), &room);
        bool answer;
        if (!key_acceptable(rule, answer_key(&file.index, key, frames_match, &frames, &answer)))
            fatal(EXIT_REFUSED, "%s", key_complaint(rule, key).text);
        selected += answer != query->invert;
        if (answer != query->invert && !query->count) puts(query->keys.items[i]);
    }
    window_free(&frames.window);
    stored_close(&file);
    return selected;
}

static xorpack_status print_lines(void *context, const void *lines, size_t size,
                                  xorpack_error *error) {
    (void)context;
    bool printed = fwrite(lines, size, 1, stdout) == 1 && !fflush(stdout);
    return printed ? XORPACK_OK : error_from_errno(error, "write to", "stdout");
}

static uint64_t ask_files(const char *path, const struct query *query, struct source *source,
                          unsigned threads) {
    xorpack *set;
    struct workspace workspace;
    xorpack_error error;
    must(xorpack_open(&set, path, NULL, &error), &error);
    struct asking asking = {
        .set = set, .answer = !query->invert, .print = query->count ? NULL : print_lines};
    workspace_init(&workspace, threads, 0, NULL);
    must(ask_source(&asking, source, &workspace, &error), &error);
    xorpack_close(set);
    return asking.selected;
}

static int run_query(const struct command *command, int argc, char **argv) {
    struct query query = {0};
    struct request request = {0};
    const struct flag_group groups[] = {{"Options", query_flags, &query},
                                        {NULL, thread_flags, &request},
                                        {"Input", input_flags(), &request},
                                        {0}};
    struct words words = flags_parse(command, groups, argc, argv);
    if (!words.count) usage_error(command, "query needs a FILE");

    struct words inputs = {words.items + 1, words.count - 1},
                 only_stdin = {(const char *[]){"-"}, 1};
    struct feeds feeds = {0};
    xorpack_error error;
    sources_add(&feeds, LIST_MEMBERS, inputs.count || query.keys.count ? inputs : only_stdin,
                &request.input);
    must(feeds_open(&feeds, &error), &error);
    uint64_t selected = query.keys.count ? ask_given_keys(words.items[0], &query) : 0;
    if (feeds.count)
        selected +=
            ask_files(words.items[0], &query, feeds.items[0]->source, request.options.threads);
    if (query.count) printf("%" PRIu64 "\n", selected);
    feeds_free(&feeds);
    return selected ? EXIT_DONE : EXIT_NOT_FOUND;
}

const struct command query_command = {
    "query",
    "Print the lines that may be members, like grep.",
    "query FILE [INPUT...] [-k KEY]... [-v] [-c] [OPTION]...",
    "FILE is a bundle or an image. With no INPUT and no -k, keys come from stdin. Exits 0 if a "
    "line was\n"
    "selected, 1 if none was, and 2 on a key that the file's rule rejects.\n\n"
    "Examples:\n"
    "  xorpack query keys.xpkz -k alice@example.com\n"
    "  xorpack query block.xpk visits.csv --column host -c\n",
    run_query,
};
