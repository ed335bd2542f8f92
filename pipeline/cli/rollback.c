#include "pipeline/cli/commands.h"
#include "pipeline/cli/release_options.h"
#include "pipeline/release/publish.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct target {
    uint64_t number;
    bool allow_withdrawn;
};

static void set_generation(void *number, const char *name, const char *text) {
    *(uint64_t *)number = parse_integer(name, text, 1, INT64_MAX);
}

static const struct flag target_flags[] = {
    {"generation", 0, "N", "where to return (the latest that is not withdrawn)", set_generation,
     offsetof(struct target, number)},
    {"allow-withdrawn", 0, NULL, "let --generation undo a rollback", set_switch,
     offsetof(struct target, allow_withdrawn)},
    {0},
};

static int run(const struct command *command, int argc, char **argv) {
    struct signing_options signing = {0};
    struct target target = {0};
    struct job job = {0};
    const struct flag_group groups[] = {{"Options", signing_flags, &signing},
                                        {NULL, target_flags, &target},
                                        {NULL, quiet_flags, &job},
                                        {0}};
    if (flags_parse(command, groups, argc, argv).count)
        usage_error(command, "rollback takes only options");
    struct publisher *publisher = publisher_from_options(command, &signing);
    char remark[64];
    snprintf(remark, sizeof remark, "the content of generation %" PRIu64,
             rollback_run(publisher, target.number, target.allow_withdrawn));
    if (!job.report.quiet) print_generation("published", &publisher->manifest, remark);
    free(publisher);
    return EXIT_DONE;
}

const struct command rollback_command = {
    "rollback",
    "Publish earlier content again, as a new generation.",
    "rollback --to DIR --secret-key FILE [--generation N]",
    "What was live is withdrawn: publish refuses it, and a second rollback goes further back.\n\n"
    "Example:\n"
    "  xorpack rollback --to /srv/keys --secret-key release.key\n",
    run,
};
