#include "pipeline/build/bundle.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/driver.h"

static int run_build(const struct command *command, int argc, char **argv) {
    struct driver driver = {0};
    struct request *request = &driver.request;
    const struct flag_group groups[] = {{"Output", output_flags, request}, RESULT_GROUPS(*request),
                                        FILTER_GROUPS(*request),           INPUT_GROUPS(*request),
                                        MACHINE_GROUPS(*request),          {0}};
    struct words inputs = flags_parse(command, groups, argc, argv);
    if (!inputs.count && !request->set_file)
        usage_error(command,
                    "build needs --set FILE, or an INPUT: a file, a directory, or - for stdin");
    if (!request->output) usage_error(command, "build needs -o BUNDLE");

    xorpack_error error;
    sources_of_request(&driver.feeds, request, inputs);
    driver_open_feeds(&driver, LIST_MEMBERS);
    driver_begin(&driver, WROTE_BUNDLE, request->output);
    driver_read(&driver);
    driver_check(&driver, bundle_build(driver.builder, &error), &error);
    driver_report(&driver);
    driver_free(&driver);
    return EXIT_DONE;
}

const struct command build_command = {
    "build",
    "Build a bundle from key files.",
    "build INPUT... -o BUNDLE [OPTION]...\nbuild --set FILE [INPUT...] -o BUNDLE [OPTION]...",
    "An INPUT is a file, a directory or - for stdin, and may be gzip or zstd.\n\n"
    "Examples:\n"
    "  xorpack build keys.txt -o keys.xpkz\n"
    "  xorpack build export/ --column host --keys domain --exclude allow.txt -o block.xpkz\n"
    "  xorpack build pwned.txt --format pwned --fpr 1e-6 --layout ribbon -o pwned.xpkz\n"
    "  xorpack build --set block.ini -o block.xpkz\n",
    run_build,
};
