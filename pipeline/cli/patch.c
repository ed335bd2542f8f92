#include "pipeline/build/patch.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/driver.h"

static int run_patch(const struct command *command, int argc, char **argv) {
    struct driver driver = {0};
    struct request *request = &driver.request;
    const struct flag_group groups[] = {{"Sets", old_and_new_flags, request},
                                        {"Output", output_flags, request},
                                        RESULT_GROUPS(*request),
                                        INPUT_GROUPS(*request),
                                        MACHINE_GROUPS(*request),
                                        {0}};
    struct words files = flags_parse(command, groups, argc, argv);
    if (files.count != 1 || !request->old.count || (!request->new.count && !request->set_file) ||
        !request->output)
        usage_error(command, "patch needs one BUNDLE, --old, -o, and --new or --set");

    struct stored base;
    xorpack_error error;
    driver_guard_input(&driver, files.items[0]);
    sources_of_request(&driver.feeds, request, request->new);
    sources_add(&driver.feeds, LIST_OLD, request->old, &request->input);
    driver_check(&driver, feeds_open(&driver.feeds, &error), &error);
    driver_begin(&driver, WROTE_PATCH, request->output);
    must(stored_open(&base, files.items[0], &error), &error);
    sources_require_rule(request, &base.index.rule, files.items[0]);
    driver_check(&driver, patch_begin(driver.builder, &base, &error), &error);
    driver_read(&driver);
    driver_check(&driver, patch_build(driver.builder, &base, &error), &error);
    driver_report(&driver);
    stored_close(&base);
    driver_free(&driver);
    return EXIT_DONE;
}

const struct command patch_command = {
    "patch",
    "Write the small patch that turns a bundle into a newer set.",
    "patch BUNDLE --old INPUT --new INPUT -o PATCH [OPTION]...\n"
    "patch BUNDLE --old INPUT --set FILE -o PATCH [OPTION]...",
    "--old is the set that BUNDLE was built from, and --new is all of the new set: a patch "
    "replaces\n"
    "any earlier one. Saved hashes serve for either. If BUNDLE was built with --exclude or\n"
    "--universe, give that list as it is now.\n\n"
    "Examples:\n"
    "  xorpack patch base.xpkz --old base.hashes --new tonight.txt -o tonight.patch \\\n"
    "      --save-hashes tonight.hashes\n"
    "  xorpack patch base.xpkz --old base.hashes --new tonight.hashes --new urgent.txt \\\n"
    "      -o urgent.patch\n",
    run_patch,
};
