/* The options that several commands share. */
#pragma once

#include "pipeline/cli/flags.h"
#include "pipeline/job.h"

struct filter_options {
    struct recipe recipe; /* 0 for what was not given */
    double rate;
    xorpack_key_type type;
    const char *seed;
};

struct list_options {
    struct words exclude, universe;
    const char *column;
    enum format format;
};

extern const struct flag filter_flags[];      /* struct filter_options */
extern const struct flag rule_flags[];        /* struct filter_options */
extern const struct flag input_flags[];       /* struct input_options */
extern const struct flag list_flags[];        /* struct list_options */
extern const struct flag list_format_flags[]; /* struct list_options */
extern const struct flag thread_flags[];      /* struct machine */
extern const struct flag memory_flags[];      /* struct machine */
extern const struct flag output_flags[];      /* struct job */
extern const struct flag result_flags[];      /* struct job */
extern const struct flag quiet_flags[];       /* struct job */
extern const struct flag json_flags[];        /* bool */

/* Everything that build takes. */
struct build_options {
    struct filter_options filter;
    struct input_options input;
    struct list_options lists;
    struct job job;
};

/* clang-format off */
#define FILTER_GROUPS(o) {"Filter", filter_flags, &(o).filter}, {NULL, rule_flags, &(o).filter}
#define INPUT_GROUPS(o) {"Input", input_flags, &(o).input}, {"Lists", list_flags, &(o).lists}, {NULL, list_format_flags, &(o).lists}
#define MACHINE_GROUPS(o) {"Machine", thread_flags, &(o).job.machine}, {NULL, memory_flags, &(o).job.machine}, {NULL, quiet_flags, &(o).job}
#define RESULT_GROUPS(o) {"Output", output_flags, &(o).job}, {NULL, result_flags, &(o).job}
/* clang-format on */

/* How a side list is read, given how the members are. */
struct input_options side_list_options(const struct list_options *lists,
                                       const struct input_options *members);

/* Lists the job's key files. */
void options_list_keys(struct build_options *options, struct words members);

/* Settles the job's rule, which its key files may imply, and its recipe. */
void options_settle_filter(struct build_options *options);

struct old_and_new {
    struct words old, new;
};
extern const struct flag old_and_new_flags[];
