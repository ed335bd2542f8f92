#include "merge/writer.h"
#include "pipeline/cli/commands.h"
#include "pipeline/guard.h"

static const struct flag force_flags[] = {
    {"force", 0, NULL, "replace a foreign file, or a set with an empty one", set_switch,
     offsetof(struct job, force)},
    {0},
};

static int run(const struct command *command, int argc, char **argv) {
    struct job job = {0};
    const struct flag_group groups[] = {{"Options", output_flags, &job},
                                        {NULL, force_flags, &job},
                                        {NULL, thread_flags, &job.machine},
                                        {NULL, quiet_flags, &job},
                                        {0}};
    struct words paths = flags_parse(command, groups, argc, argv);
    if (paths.count < 1 || paths.count > 2 || !job.output)
        usage_error(command, "unpack needs a BUNDLE, at most one PATCH, and -o IMAGE");

    struct stored files[2];
    struct input_list inputs = {0};
    for (size_t i = 0; i < paths.count; i++) {
        MUST(stored_open(&files[i], paths.items[i], &error));
        MUST(input_list_add(&inputs, paths.items[i], &error));
    }
    guard_inputs(job.output, &inputs);
    guard_foreign(job.output, PRODUCT_FILTER, job.force);
    guard_emptying(job.output, files[paths.count - 1].index.members.count, job.force);
    machine_settle(&job.machine);
    image_write(&files[0], paths.count > 1 ? &files[1] : NULL, job.output, job.machine.threads);
    for (size_t i = 0; i < paths.count; i++) stored_close(&files[i]);
    input_list_free(&inputs);
    return EXIT_DONE;
}

const struct command unpack_command = {
    "unpack",
    "Turn a bundle, and its patch if there is one, into an image for serving.",
    "unpack BUNDLE [PATCH] -o IMAGE [OPTION]...",
    "The library maps an image in place, so processes share one copy of it.\n\n"
    "Examples:\n"
    "  xorpack unpack keys.xpkz -o keys.xpk\n"
    "  xorpack unpack base.xpkz tonight.patch -o current.xpk\n",
    run,
};
