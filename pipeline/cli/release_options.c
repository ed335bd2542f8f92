#include "pipeline/cli/release_options.h"

#include "formats/io/figures.h"

#include <inttypes.h>
#include <stdio.h>

#define SIGNING(field) offsetof(struct signing_flags, field)
const struct flag signing_flags[] = {
    {"to", 0, "DIR", "the release directory", set_text, SIGNING(directory)},
    {"secret-key", 0, "FILE", "the key to sign with", set_text, SIGNING(secret_key)},
    {"public-key", 0, "FILE", "the key that signed until now, when changing keys", add_word,
     SIGNING(public_keys)},
    {0},
};

const struct flag silent_flags[] = {
    {"quiet", 'q', NULL, "no summary", set_switch, 0},
    {0},
};

struct signing_options signing_settle(const struct command *command,
                                      const struct signing_flags *flags) {
    if (!flags->directory || !flags->secret_key)
        usage_error(command, "%s needs --to DIR and --secret-key FILE", command->name);
    if (strstr(flags->directory, "://"))
        usage_error(command, "--to takes a directory, which you then serve or upload");
    return (struct signing_options){flags->directory, flags->secret_key, flags->public_keys.items,
                                    flags->public_keys.count, print_notice};
}

void set_name(void *string, const char *name, const char *text) {
    if (!name_is_valid(text))
        fatal(EXIT_REFUSED, "--%s takes 1 to %d letters, digits, '.', '_' and '-', not '%s'", name,
              MAX_NAME, show(text).text);
    set_text(string, name, text);
}

void print_notice(const char *message) { fprintf(stderr, "xorpack: %s\n", message); }

void print_generation(const char *verb, const char *name, const struct generation *generation,
                      const char *remark) {
    fprintf(stderr, "%s generation %" PRIu64 " of '%s': %s keys, %s\n", verb, generation->number,
            name, figure_count(generation->keys).text, remark);
}
