/* What keypair, publish, rollback, sync and status share. */
#pragma once

#include "pipeline/cli/flags.h"
#include "pipeline/release/publisher.h"

struct signing_flags {
    const char *directory, *secret_key;
    struct words public_keys;
};
extern const struct flag signing_flags[]; /* struct signing_flags */
extern const struct flag silent_flags[];  /* bool */

struct signing_options signing_settle(const struct command *command,
                                      const struct signing_flags *flags);

void set_name(void *string, const char *name, const char *text);

/* A notifier. */
void print_notice(const char *message);

/* One line on stderr. */
void print_generation(const char *verb, const char *name, const struct generation *generation,
                      const char *remark);
