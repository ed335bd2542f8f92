#include "formats/io/machine.h"
#include "merge/image.h"
#include "pipeline/build/guard.h"
#include "pipeline/cli/commands.h"

/* An image is as readable as its bundle, which may hold a secret seed, and is never written to. */
static xorpack_status open_image(struct staged_file *image, const char *path,
                                 const struct stored *bundle, xorpack_error *error) {
    struct stat file;
    if (fstat(bundle->fd, &file)) return error_from_errno(error, "read", bundle->name.text);
    return staged_open(image, path, (file.st_mode | S_IRUSR) & 0444, error);
}

static int run_unpack(const struct command *command, int argc, char **argv) {
    struct request request = {0};
    const struct flag_group groups[] = {{"Options", output_flags, &request},
                                        {NULL, force_flags, &request},
                                        {NULL, thread_flags, &request},
                                        {NULL, quiet_flags, &request},
                                        {0}};
    struct words paths = flags_parse(command, groups, argc, argv);
    if (paths.count < 1 || paths.count > 2 || !request.output)
        usage_error(command, "unpack needs a BUNDLE, at most one PATCH, and -o IMAGE");

    const xorpack_build_options *options = &request.options;
    struct stored files[2];
    xorpack_error error;
    for (size_t i = 0; i < paths.count; i++) {
        must(stored_open(&files[i], paths.items[i], &error), &error);
        must(guard_input(paths.items[i], request.output, &error), &error);
    }
    must(guard_output(request.output, PRODUCT_FILTER, options->force, &error), &error);
    uint64_t keys = files[paths.count - 1].index.members.count;
    if (!options->force) must(guard_shrinking_file(request.output, keys, false, &error), &error);

    struct staged_file image;
    unsigned threads = options->threads ? options->threads : machine_threads();
    must(open_image(&image, request.output, &files[0], &error), &error);
    must(image_write(&files[0], paths.count > 1 ? &files[1] : NULL, &image, threads, &error),
         &error);
    must(staged_commit(&image, &error), &error);
    for (size_t i = 0; i < paths.count; i++) stored_close(&files[i]);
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
    run_unpack,
};
