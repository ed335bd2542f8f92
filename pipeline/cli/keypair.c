#include "pipeline/cli/commands.h"
#include "pipeline/cli/release_options.h"

#include <stdio.h>

struct key_paths {
    const char *secret, *public;
};

static const struct flag keypair_flags[] = {
    {"secret-key", 0, "FILE", "for the builder alone; written with mode 600", set_text,
     offsetof(struct key_paths, secret)},
    {"public-key", 0, "FILE", "for every node", set_text, offsetof(struct key_paths, public)},
    {0},
};

static int run(const struct command *command, int argc, char **argv) {
    struct key_paths paths = {0};
    bool quiet = false;
    const struct flag_group groups[] = {
        {"Options", keypair_flags, &paths}, {NULL, silent_flags, &quiet}, {0}};
    if (flags_parse(command, groups, argc, argv).count || !paths.secret || !paths.public)
        usage_error(command, "keypair needs --secret-key and --public-key, and nothing else");
    struct key_id id;
    xorpack_error error;
    must(crypto_start(&error), &error);
    must(keypair_write(paths.secret, paths.public, &id, &error), &error);
    if (!quiet)
        fprintf(stderr, "wrote key %s to %s and %s\n", id.text, show(paths.secret).text,
                show(paths.public).text);
    return EXIT_DONE;
}

const struct command keypair_command = {
    "keypair",
    "Make a pair of keys for signing releases.",
    "keypair --secret-key FILE --public-key FILE",
    "Both are in minisign's format. The secret key has no password. No file is overwritten.\n\n"
    "Example:\n"
    "  xorpack keypair --secret-key release.key --public-key release.pub\n",
    run,
};
