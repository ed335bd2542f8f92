#include "formats/query/set.h"
#include "merge/view.h"
#include "pipeline/ask.h"
#include "pipeline/cli/commands.h"
#include "pipeline/progress.h"
#include "shard/distinct.h"

#include <stdlib.h>

static const struct flag verify_flags[] = {
    {"exclude", 0, "INPUT", "the build's list: these must answer \"no\" instead", add_word,
     offsetof(struct list_options, exclude)},
    {0},
};

static void verify_checksums(const char *path, unsigned threads) {
    struct stored file;
    MUST(stored_open(&file, path, &error));
    MUST(file_check_all(&file, threads, &error));
    stored_close(&file);
}

static void *join(void *hashes) { return hashes; }

static void collect(void *hashes, const struct hashed_batch *batch) {
    buffer_append(hashes, batch->hashes, 8 * batch->count);
}

static bool verify_keys(const char *path, struct job *job) {
    xorpack *set;
    MUST(xorpack_open(&set, path, NULL, &error));
    struct buffer excluded = {0};
    struct key_rule rule = *set_rule(set);
    struct machine one_thread = {.threads = 1, .memory = job->machine.memory};
    keys_read(&job->keys[LIST_EXCLUDE], &rule, &one_thread,
              (struct consumer){.context = &excluded, .join = join, .take = collect});
    const uint64_t *hashes = (const uint64_t *)excluded.bytes;
    size_t count = excluded.size / 8, matching = 0;
    if (count) qsort(excluded.bytes, count, 8, compare_hashes);
    for (size_t i = 0; i < count; i++) matching += stack_answer(&set->stack, hashes[i]);
    if (matching)
        fprintf(stderr, "xorpack: %s excluded keys answer \"maybe\"\n",
                figure_count(matching).text);

    struct asking asking = {
        .set = set, .answer = false, .pardoned = hashes, .pardoned_count = count};
    bool hint = set->stored.index.flags & INDEX_EXCLUDE && !job->keys[LIST_EXCLUDE].given;
    ask_keys(&asking, &job->keys[LIST_MEMBERS], &job->machine);
    if (asking.selected)
        fprintf(stderr, "xorpack: %s of %s keys are missing, such as '%s'%s\n",
                figure_count(asking.selected).text, figure_count(asking.asked).text,
                asking.example.text,
                hint ? "; the set was built with --exclude, so give that list" : "");
    job->report.keys_read = asking.asked;
    buffer_free(&excluded);
    xorpack_close(set);
    return !asking.selected && !matching;
}

static int run(const struct command *command, int argc, char **argv) {
    struct build_options options = {0};
    struct job *job = &options.job;
    const struct flag_group groups[] = {
        {"Options", verify_flags, &options.lists}, {NULL, list_format_flags, &options.lists},
        {NULL, thread_flags, &job->machine},       {NULL, quiet_flags, job},
        {"Input", input_flags, &options.input},    {0}};
    struct words words = flags_parse(command, groups, argc, argv);
    if (!words.count) usage_error(command, "verify needs a FILE");
    options_list_keys(&options, (struct words){words.items + 1, words.count - 1});
    machine_settle(&job->machine);
    if (!job->report.quiet) progress_enable();

    bool with_keys = words.count > 1 || options.lists.exclude.count, sound = true;
    if (with_keys) sound = verify_keys(words.items[0], job);
    else verify_checksums(words.items[0], job->machine.threads);
    if (sound && !job->report.quiet) {
        fprintf(stderr, "%s is whole", show(words.items[0]).text);
        if (with_keys)
            fprintf(stderr, ", and right on all %s keys", figure_count(job->report.keys_read).text);
        fputc('\n', stderr);
    }
    job_free(job);
    return sound ? EXIT_DONE : EXIT_NOT_FOUND;
}

const struct command verify_command = {
    "verify",
    "Check every checksum of a file, and that it holds the given keys.",
    "verify FILE [INPUT...] [OPTION]...",
    "FILE is a bundle, an image or, with no INPUT, a patch. Exits 1 if a key is missing and 2 if "
    "the\n"
    "file is damaged.\n\n"
    "Examples:\n"
    "  xorpack verify keys.xpkz\n"
    "  xorpack verify keys.xpkz keys.txt\n",
    run,
};
