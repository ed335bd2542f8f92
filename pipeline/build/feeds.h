/* The sources of a set as the user named them, on the command line or in a set file. */
#pragma once

#include "formats/source/file_source.h"
#include "pipeline/build/state.h"

/* "members", "exclude", "universe" and "old". */
extern const char *const list_names[LISTS];

/* Strings that belong to a `struct feeds`. */
struct strings {
    const char **items;
    size_t count;
};

struct feed {
    enum list list;
    const char *name;
    bool from_set_file, allow_empty;
    struct strings paths;
    const char *command, *directory; /* instead of paths; the directory is where it runs */
    struct strings settings;         /* of formats/source/settings.h: a name, then its value */

    struct source *source; /* from when it is opened until it is read */
    bool was_read;
    struct source_totals totals;
};

/* It starts zeroed. */
struct feeds {
    struct feed **items;
    size_t count;
    struct strings owned;
    const struct feed *failed; /* the one that the last error was about, if any */
};

/* These copy their strings. */
xorpack_status feeds_add(struct feeds *feeds, enum list list, const char *name, struct feed **out,
                         xorpack_error *error);
xorpack_status feeds_copy(struct feeds *feeds, const char *text, const char **copy,
                          xorpack_error *error);
xorpack_status feeds_append(struct feeds *feeds, struct strings *strings, const char *text,
                            xorpack_error *error);

/* Refuses a value that the setting does not take. */
xorpack_status feeds_set(struct feeds *feeds, struct feed *feed, const char *name,
                         const char *value, xorpack_error *error);
void feeds_free(struct feeds *feeds);

xorpack_status feed_options(const struct feed *feed, struct input_options *options,
                            xorpack_error *error);

/* Lists the files of every feed that is not open yet. */
xorpack_status feeds_open(struct feeds *feeds, xorpack_error *error);
void feeds_close(struct feeds *feeds);

/* Refuses an output that is one of those files. It may be NULL. */
xorpack_status feeds_guard(const struct feeds *feeds, const char *output, xorpack_error *error);

/* Changes the rule to what the files of a list imply: see source_imply_rule. */
xorpack_status feeds_imply_rule(const struct feeds *feeds, enum list list, struct key_rule *rule,
                                xorpack_error *error);

/* Reads every open feed into the builder, and closes it. */
xorpack_status feeds_read(struct feeds *feeds, xorpack_builder *builder, xorpack_error *error);

/* Refuses a feed that gave no keys, unless it may, or more bad rows than it may. */
xorpack_status feed_check_totals(const struct feed *feed, xorpack_error *error);
