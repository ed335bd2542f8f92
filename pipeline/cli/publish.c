#include "pipeline/release/publish.h"
#include "formats/io/machine.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/release_options.h"
#include "pipeline/cli/sources.h"

#include <stdlib.h>

struct publish_flags {
    struct publish_options options;
    struct words must_match, must_not_match;
};

static void set_keep(void *keep, const char *name, const char *text) {
    *(unsigned *)keep = (unsigned)parse_integer(name, text, 1, MAX_KEPT);
}

static void set_percent(void *percent, const char *name, const char *text) {
    char *number = format("%s", text), *sign = strchr(number, '%');
    if (sign && !sign[1]) *sign = 0;
    *(double *)percent = parse_real(name, number, 0, 1e15);
    free(number);
}

#define OPTION(field) offsetof(struct publish_flags, field)
#define GATE(field) OPTION(options.gates.field)
static const struct flag release_flags[] = {
    {"name", 0, "NAME", "the set's name (the live release's, or 'default')", set_name,
     OPTION(options.name)},
    {"keep", 0, "N", "generations to keep, with the live one (3)", set_keep, OPTION(options.keep)},
    {"overrides", 0, "LABEL", "stands for the urgent changes in it; the jobs set it", set_text,
     OPTION(options.overrides)},
    {0},
};

static const struct flag gate_flags[] = {
    {"max-shrink", 0, "PERCENT", "how many fewer keys than are live (5)", set_percent,
     GATE(max_shrink)},
    {"max-growth", 0, "PERCENT", "how many more keys than are live (100)", set_percent,
     GATE(max_growth)},
    {"max-size", 0, "SIZE", "the most for bundle and patch together", set_size, GATE(max_size)},
    {"allow-empty", 0, NULL, "publish a set without keys", set_switch, GATE(allow_empty)},
    {"allow-rule-change", 0, NULL, "publish under another key rule", set_switch,
     GATE(allow_rule_change)},
    {"allow-withdrawn", 0, NULL, "publish a set that a rollback withdrew", set_switch,
     GATE(allow_withdrawn)},
    {"allow-newer-format", 0, NULL, "publish what older nodes cannot open", set_switch,
     GATE(allow_newer_format)},
    {"allow-override-change", 0, NULL, "publish under another --overrides than is live", set_switch,
     GATE(allow_override_change)},
    {"must-match", 0, "INPUT", "keys that must answer \"maybe\"", add_word, OPTION(must_match)},
    {"must-not-match", 0, "INPUT", "keys that must answer \"no\"", add_word,
     OPTION(must_not_match)},
    {0},
};

static int run(const struct command *command, int argc, char **argv) {
    struct publish_flags flags = {
        .options = {.keep = 3, .gates = {.max_shrink = 5, .max_growth = 100}}};
    struct publish_options *options = &flags.options;
    struct gates *gates = &options->gates;
    struct signing_flags signing = {0};
    struct request shared = {0};
    bool quiet = false;
    const struct flag_group groups[] = {{"Options", signing_flags, &signing},
                                        {NULL, release_flags, &flags},
                                        {NULL, thread_flags, &shared},
                                        {NULL, silent_flags, &quiet},
                                        {"Gates", gate_flags, &flags},
                                        {NULL, list_input_flags(), &shared},
                                        {0}};
    struct words files = flags_parse(command, groups, argc, argv);
    if (files.count < 1 || files.count > 2)
        usage_error(command, "publish needs a BUNDLE and at most one PATCH");
    options->signing = signing_settle(command, &signing);
    options->bundle = files.items[0];
    options->patch = files.count > 1 ? files.items[1] : NULL;
    gates->must_match = sources_open_list(flags.must_match, &shared);
    gates->must_not_match = sources_open_list(flags.must_not_match, &shared);
    options->threads = shared.options.threads ? shared.options.threads : machine_threads();

    struct published result;
    xorpack_error error;
    if (publish(options, &result, &error)) {
        sources_spell_as_list(&error);
        fatal_error(&error);
    }
    const char *form = options->patch ? "as a patch" : "as a full bundle";
    if (!quiet)
        print_generation(result.changed ? "published" : "renewed", result.name, &result.generation,
                         result.changed ? form : "unchanged");
    source_free(gates->must_match);
    source_free(gates->must_not_match);
    return EXIT_DONE;
}

const struct command publish_command = {
    "publish",
    "Sign a bundle, and its patch if there is one, into a release directory.",
    "publish BUNDLE [PATCH] --to DIR --secret-key FILE [OPTION]...",
    "Any static web server can serve DIR. A gate that refuses exits 2 and changes nothing.\n"
    "Publishing what is live already renews its time.\n\n"
    "Examples:\n"
    "  xorpack publish keys.xpkz --to /srv/keys --secret-key release.key --name keys\n"
    "  xorpack publish keys.xpkz tonight.patch --to /srv/keys --secret-key release.key \\\n"
    "      --must-match canaries.txt\n",
    run,
};
