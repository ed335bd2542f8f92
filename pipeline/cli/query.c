#include "formats/source/chunk.h"
#include "merge/view.h"
#include "pipeline/ask.h"
#include "pipeline/cli/commands.h"

#include <inttypes.h>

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

static uint64_t ask_given_keys(const char *path, const struct query *query) {
    struct stored file;
    struct view view = {0};
    struct window window = {0};
    uint64_t selected = 0;
    MUST(stored_open(&file, path, &error));
    MUST(stored_require_filter(&file, &error));
    view_add_file(&view, &file);
    const struct key_rule *rule = &file.index.rule;
    for (size_t i = 0; i < query->keys.count; i++) {
        struct text key = text_of(query->keys.items[i]);
        uint64_t hash;
        bool answer = false;
        enum key_verdict verdict = key_hash(rule, key, &hash);
        if (!key_acceptable(rule, verdict))
            fatal(EXIT_REFUSED, "%s", key_complaint(rule, key).text);
        if (!verdict) window_answer(&window, &view, &hash, 1, &answer);
        selected += answer != query->invert;
        if (answer != query->invert && !query->count) puts(key.bytes);
    }
    window_free(&window);
    stored_close(&file);
    return selected;
}

static uint64_t ask_files(const char *path, const struct query *query, const struct keys *keys,
                          struct machine *machine) {
    xorpack *set;
    MUST(xorpack_open(&set, path, NULL, &error));
    struct asking asking = {
        .set = set, .answer = !query->invert, .print = query->count ? NULL : stdout};
    machine_settle(machine);
    ask_keys(&asking, keys, machine);
    xorpack_close(set);
    return asking.selected;
}

static int run(const struct command *command, int argc, char **argv) {
    struct query query = {0};
    struct input_options input = {0};
    struct machine machine = {0};
    const struct flag_group groups[] = {{"Options", query_flags, &query},
                                        {NULL, thread_flags, &machine},
                                        {"Input", input_flags, &input},
                                        {0}};
    struct words words = flags_parse(command, groups, argc, argv);
    if (!words.count) usage_error(command, "query needs a FILE");

    struct keys keys;
    if (words.count == 1 && !query.keys.count) keys_list(&keys, (const char *[]){"-"}, 1, input);
    else keys_list(&keys, words.items + 1, words.count - 1, input);
    uint64_t selected = query.keys.count ? ask_given_keys(words.items[0], &query) : 0;
    if (keys.given) selected += ask_files(words.items[0], &query, &keys, &machine);
    if (query.count) printf("%" PRIu64 "\n", selected);
    input_list_free(&keys.files);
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
    run,
};
