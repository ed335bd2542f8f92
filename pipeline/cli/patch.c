#include "pipeline/build.h"
#include "pipeline/cli/commands.h"

static int run(const struct command *command, int argc, char **argv) {
    struct build_options options = {0};
    struct old_and_new sets = {0};
    const struct flag_group groups[] = {{"Sets", old_and_new_flags, &sets},
                                        RESULT_GROUPS(options),
                                        INPUT_GROUPS(options),
                                        MACHINE_GROUPS(options),
                                        {0}};
    struct words files = flags_parse(command, groups, argc, argv);
    if (files.count != 1 || !sets.old.count || !sets.new.count || !options.job.output)
        usage_error(command, "patch needs one BUNDLE, --old, --new and -o");

    struct keys old;
    struct stored base;
    struct input_list others = {0};
    options_list_keys(&options, sets.new);
    keys_list(&old, sets.old.items, sets.old.count, options.input);
    MUST(input_list_add(&others, files.items[0], &error));
    for (size_t i = 0; i < sets.old.count; i++)
        MUST(input_list_add(&others, sets.old.items[i], &error));
    job_begin(&options.job, &others);
    input_list_free(&others);

    MUST(stored_open(&base, files.items[0], &error));
    options.job.rule = base.index.rule;
    patch_run(&options.job, &base, &old);
    stored_close(&base);
    input_list_free(&old.files);
    job_free(&options.job);
    return EXIT_DONE;
}

const struct command patch_command = {
    "patch",
    "Write the small patch that turns a bundle into a newer set.",
    "patch BUNDLE --old INPUT --new INPUT -o PATCH [OPTION]...",
    "--old is the set that BUNDLE was built from. Saved hashes serve for either set. If BUNDLE "
    "was\n"
    "built with --exclude or --universe, give that list as it is now.\n\n"
    "Examples:\n"
    "  xorpack patch base.xpkz --old base.hashes --new tonight.txt -o tonight.patch\n"
    "  xorpack patch base.xpkz --old base.hashes --new base.hashes --new urgent.txt -o "
    "urgent.patch\n",
    run,
};
