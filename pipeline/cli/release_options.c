#include "pipeline/cli/release_options.h"

#include "pipeline/progress.h"

#include <inttypes.h>
#include <stdio.h>

#define SIGNING(field) offsetof(struct signing_options, field)
const struct flag signing_flags[] = {
    {"to", 0, "DIR", "the release directory", set_text, SIGNING(directory)},
    {"secret-key", 0, "FILE", "the key to sign with", set_text, SIGNING(secret_key)},
    {"public-key", 0, "FILE", "the key that signed until now, when changing keys", add_word,
     SIGNING(public_keys)},
    {0},
};

struct publisher *publisher_from_options(const struct command *command,
                                         const struct signing_options *options) {
    if (!options->directory || !options->secret_key)
        usage_error(command, "%s needs --to DIR and --secret-key FILE", command->name);
    if (strstr(options->directory, "://"))
        usage_error(command, "--to takes a directory, which you then serve or upload");
    crypto_start();
    struct publisher *publisher = allocate(1, sizeof *publisher);
    publisher->directory = options->directory;
    secret_key_read(&publisher->key, options->secret_key);
    keyring_read(&publisher->ring, options->public_keys.items, options->public_keys.count);
    return publisher;
}

void set_name(void *string, const char *name, const char *text) {
    if (!name_is_valid(text))
        fatal(EXIT_REFUSED, "--%s takes 1 to %d letters, digits, '.', '_' and '-', not '%s'", name,
              MAX_NAME, show(text).text);
    set_text(string, name, text);
}

void print_generation(const char *verb, const struct manifest *manifest, const char *remark) {
    fprintf(stderr, "%s generation %" PRIu64 " of '%s': %s keys, %s\n", verb,
            manifest->generations[0].number, manifest->name,
            figure_count(manifest->generations[0].keys).text, remark);
}
