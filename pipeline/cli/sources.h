/* From the words of a command line to feeds. */
#pragma once

#include "pipeline/build/feeds.h"
#include "pipeline/cli/options.h"

/* One feed of all the paths, or none if there are none. */
void sources_add(struct feeds *feeds, enum list list, struct words paths,
                 const struct input_values *input);

/* The set file's feeds, then `members`, --exclude and --universe. The set file's options join the
 * request's. */
void sources_of_request(struct feeds *feeds, struct request *request, struct words members);

/* Ends the process. If the error is about a feed, it names settings as that feed's were given. */
_Noreturn void sources_fail(const struct feeds *feeds, xorpack_error *error);

/* For a command that takes its rule from a file: refuses a set file that names another. */
void sources_require_rule(const struct request *request, const struct key_rule *rule,
                          const char *path);

/* A source of paths that are read as a side list is: by the --list- options. NULL for no paths. */
struct source *sources_open_list(struct words paths, const struct request *request);
void sources_spell_as_list(xorpack_error *error);
