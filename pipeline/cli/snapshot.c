#include "pipeline/build/snapshot.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/driver.h"

static int run_snapshot(const struct command *command, int argc, char **argv) {
    struct driver driver = {.request.counts_each_input = true};
    struct request *request = &driver.request;
    const struct flag_group groups[] = {{"Output", output_flags, request},
                                        {NULL, report_flags, request},
                                        {NULL, force_flags, request},
                                        FILTER_GROUPS(*request),
                                        INPUT_GROUPS(*request),
                                        MACHINE_GROUPS(*request),
                                        {0}};
    struct words inputs = flags_parse(command, groups, argc, argv);
    if ((!inputs.count && !request->set_file) || !request->output)
        usage_error(command, "snapshot needs an INPUT or --set FILE, and -o DIR");

    xorpack_error error;
    sources_of_request(&driver.feeds, request, inputs);
    driver_open_feeds(&driver, LIST_MEMBERS);
    must(directory_create(request->output, &error), &error);
    if (!request->options.temporary_directory)
        request->options.temporary_directory = request->output;
    driver_begin(&driver, WROTE_SNAPSHOT, NULL);
    driver_check(&driver, snapshot_begin(driver.builder, &driver.feeds, request->output, &error),
                 &error);
    driver_read(&driver);
    driver_check(&driver, snapshot_write(driver.builder, request->output, &error), &error);
    driver_report(&driver);
    driver_free(&driver);
    return EXIT_DONE;
}

const struct command snapshot_command = {
    "snapshot",
    "Read a set's sources once, and keep the set as it is now.",
    "snapshot --set FILE -o DIR [OPTION]...\nsnapshot INPUT... -o DIR [OPTION]...",
    "DIR/set.ini then describes the same set by files in DIR, at 8 bytes a key, however the\n"
    "sources change.\n\n"
    "Example:\n"
    "  xorpack snapshot --set block.ini -o tonight\n"
    "  xorpack build --set tonight/set.ini -o block.xpkz\n",
    run_snapshot,
};
