/* The options that keypair, publish, rollback and sync share. */
#pragma once

#include "pipeline/cli/flags.h"
#include "pipeline/release/publisher.h"

struct signing_options {
    const char *directory, *secret_key;
    struct words public_keys;
};
extern const struct flag signing_flags[];

/* Reads the keys. The caller frees it. */
struct publisher *publisher_from_options(const struct command *command,
                                         const struct signing_options *options);

void set_name(void *string, const char *name, const char *text);

/* One line on stderr about the manifest's live generation. */
void print_generation(const char *verb, const struct manifest *manifest, const char *remark);
