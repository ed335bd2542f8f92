#include "pipeline/release/rollback.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/release_options.h"

#include <inttypes.h>
#include <stdio.h>

static void set_generation(void *number, const char *name, const char *text) {
    *(uint64_t *)number = parse_integer(name, text, 1, INT64_MAX);
}

#define OPTION(field) offsetof(struct rollback_options, field)
static const struct flag target_flags[] = {
    {"generation", 0, "N", "where to return (the latest that is not withdrawn)", set_generation,
     OPTION(generation)},
    {"allow-withdrawn", 0, NULL, "let --generation undo a rollback", set_switch,
     OPTION(allow_withdrawn)},
    {"allow-override-change", 0, NULL, "go back past a change of overrides", set_switch,
     OPTION(allow_override_change)},
    {0},
};

static int run(const struct command *command, int argc, char **argv) {
    struct signing_flags signing = {0};
    struct rollback_options options = {0};
    bool quiet = false;
    const struct flag_group groups[] = {{"Options", signing_flags, &signing},
                                        {NULL, target_flags, &options},
                                        {NULL, silent_flags, &quiet},
                                        {0}};
    if (flags_parse(command, groups, argc, argv).count)
        usage_error(command, "rollback takes only options");
    options.signing = signing_settle(command, &signing);

    struct rollback_result result;
    xorpack_error error;
    must(rollback(&options, &result, &error), &error);
    char remark[64];
    snprintf(remark, sizeof remark, "the content of generation %" PRIu64, result.generation);
    if (!quiet)
        print_generation("published", result.published.name, &result.published.generation, remark);
    return EXIT_DONE;
}

const struct command rollback_command = {
    "rollback",
    "Publish earlier content again, as a new generation.",
    "rollback --to DIR --secret-key FILE [--generation N]",
    "What was live is withdrawn: publish refuses it, and a second rollback goes further back.\n"
    "Where the nightly job publishes, use its own --rollback, which keeps the overrides.\n\n"
    "Example:\n"
    "  xorpack rollback --to /srv/keys --secret-key release.key\n",
    run,
};
