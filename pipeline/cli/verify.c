#include "pipeline/ask/verify.h"
#include "formats/io/figures.h"
#include "formats/query/set.h"
#include "merge/view.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/progress.h"
#include "pipeline/cli/sources.h"

#include <stdio.h>

static void verify_checksums(const char *path, unsigned threads) {
    struct stored file;
    xorpack_error error;
    must(stored_open(&file, path, &error), &error);
    must(file_check_all(&file, threads, &error), &error);
    stored_close(&file);
}

static void complain_of(const struct verification *found, bool lacks_list) {
    const struct asking *matching = &found->matching, *missing = &found->missing;
    if (matching->selected)
        complain("%s excluded keys answer \"maybe\", such as '%s'",
                 figure_count(matching->selected).text, matching->example.text);
    if (missing->selected)
        complain("%s of %s keys are missing, such as '%s'%s", figure_count(missing->selected).text,
                 figure_count(missing->asked).text, missing->example.text,
                 lacks_list ? "; the set was built with --exclude, so give that list" : "");
    if (found->forgery.status) complain("%s", found->forgery.message);
}

static bool verify_keys(const char *path, const struct request *request, struct feeds *feeds,
                        struct workspace *workspace, uint64_t *asked) {
    xorpack *set;
    struct verification found;
    xorpack_error error;
    must(xorpack_open(&set, path, NULL, &error), &error);
    sources_require_rule(request, set_rule(set), path);
    if (feeds_open(feeds, &error) || verify_feeds(set, feeds, workspace, &found, &error))
        sources_fail(feeds, &error);
    progress_erase();
    complain_of(&found, set->stored.index.flags & INDEX_EXCLUDE && !found.matching.asked);
    xorpack_close(set);
    *asked = found.missing.asked;
    return !found.missing.selected && !found.matching.selected;
}

static bool draw_progress(const struct monitor *monitor) {
    return progress_callback()(
        NULL, &(xorpack_progress){monitor->step, monitor->unit, monitor->done, monitor->total});
}

static int run_verify(const struct command *command, int argc, char **argv) {
    struct request request = {0};
    const struct flag_group groups[] = {{"Options", thread_flags, &request},
                                        {NULL, quiet_flags, &request},
                                        {"Input", set_flags, &request},
                                        {NULL, input_flags(), &request},
                                        {"The build's lists", exclude_flags, &request},
                                        {NULL, list_input_flags(), &request},
                                        {0}};
    struct words words = flags_parse(command, groups, argc, argv);
    if (!words.count) usage_error(command, "verify needs a FILE");

    const char *path = words.items[0];
    struct feeds feeds = {0};
    struct workspace workspace;
    sources_of_request(&feeds, &request, (struct words){words.items + 1, words.count - 1});
    workspace_init(&workspace, request.options.threads, 0, NULL);
    if (!request.quiet && progress_callback()) workspace.monitor.report = draw_progress;

    uint64_t asked = 0;
    bool sound = true;
    if (feeds.count) sound = verify_keys(path, &request, &feeds, &workspace, &asked);
    else verify_checksums(path, workspace.threads);
    if (sound && !request.quiet) {
        fprintf(stderr, "%s is whole", show(path).text);
        if (feeds.count) fprintf(stderr, ", and right on all %s keys", figure_count(asked).text);
        fputc('\n', stderr);
    }
    feeds_free(&feeds);
    return sound ? EXIT_DONE : EXIT_NOT_FOUND;
}

const struct command verify_command = {
    "verify",
    "Check every checksum of a file, and that it holds the given keys.",
    "verify FILE [INPUT...] [--set FILE] [OPTION]...",
    "FILE is a bundle, an image or, with no INPUT, a patch. Exits 1 if a key is missing and 2 if "
    "the\n"
    "file is damaged.\n\n"
    "Examples:\n"
    "  xorpack verify keys.xpkz\n"
    "  xorpack verify keys.xpkz keys.txt\n",
    run_verify,
};
