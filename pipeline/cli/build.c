#include "pipeline/build.h"
#include "pipeline/cli/commands.h"

static int run(const struct command *command, int argc, char **argv) {
    struct build_options options = {0};
    const struct flag_group groups[] = {RESULT_GROUPS(options),
                                        FILTER_GROUPS(options),
                                        INPUT_GROUPS(options),
                                        MACHINE_GROUPS(options),
                                        {0}};
    struct words inputs = flags_parse(command, groups, argc, argv);
    if (!inputs.count)
        usage_error(command, "build needs an INPUT: a file, a directory, or - for stdin");
    if (!options.job.output) usage_error(command, "build needs -o BUNDLE");
    options_list_keys(&options, inputs);
    options_settle_filter(&options);
    job_begin(&options.job, NULL);
    build_run(&options.job);
    job_free(&options.job);
    return EXIT_DONE;
}

const struct command build_command = {
    "build",
    "Build a bundle from key files.",
    "build INPUT... -o BUNDLE [OPTION]...",
    "An INPUT is a file, a directory or - for stdin, and may be gzip or zstd.\n\n"
    "Examples:\n"
    "  xorpack build keys.txt -o keys.xpkz\n"
    "  xorpack build export/ --column domain --keys nocase --exclude allow.txt -o block.xpkz\n"
    "  xorpack build pwned.txt --keys hex --delimiter : --column 1 --fpr 1e-6 -o pwned.xpkz\n",
    run,
};
