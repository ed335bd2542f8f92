#include "pipeline/build/lists.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/driver.h"
#include "pipeline/spill/sets.h"

#include <inttypes.h>
#include <stdio.h>

static int run_diff(const struct command *command, int argc, char **argv) {
    struct driver driver = {0};
    struct request *request = &driver.request;
    const struct flag_group groups[] = {{"Sets", old_and_new_flags, request},
                                        {NULL, rule_flags, request},
                                        {"Input", input_flags(), request},
                                        MACHINE_GROUPS(*request),
                                        {0}};
    if (flags_parse(command, groups, argc, argv).count || !request->old.count ||
        !request->new.count)
        usage_error(command, "diff needs --old and --new, and nothing else");

    struct difference change;
    xorpack_error error;
    sources_add(&driver.feeds, LIST_OLD, request->old, &request->input);
    sources_add(&driver.feeds, LIST_MEMBERS, request->new, &request->input);
    driver_open_feeds(&driver, LIST_OLD);
    driver_begin(&driver, WROTE_BUNDLE, NULL);
    driver_read(&driver);
    const struct key_list *lists = driver.builder->lists;
    driver_check(&driver, lists_finish(driver.builder, &error), &error);
    driver_check(&driver,
                 store_subtract(lists[LIST_OLD].hashes, lists[LIST_MEMBERS].hashes, EVERY_HASH,
                                NULL, &change, &error),
                 &error);
    driver_free(&driver);
    printf("{\"old\": %" PRIu64 ", \"new\": %" PRIu64 ", \"added\": %" PRIu64
           ", \"removed\": %" PRIu64 "}\n",
           change.left.count, change.right.count, difference_only_right(&change),
           change.only_left.count);
    return EXIT_DONE;
}

const struct command diff_command = {
    "diff",
    "Count the keys added and removed between two sets.",
    "diff --old INPUT --new INPUT [OPTION]...",
    "Prints JSON. If --old is saved hashes, their key rule and seed apply.\n\n"
    "Example:\n"
    "  xorpack diff --old live.hashes --new tonight.txt\n",
    run_diff,
};
