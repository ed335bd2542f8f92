/* The options that several commands share. */
#pragma once

#include "formats/source/settings.h"
#include "pipeline/build/xorpack_build.h"
#include "pipeline/cli/flags.h"

/* For each of formats/source/settings.h, what was given, or NULL. */
struct input_values {
    const char *values[INPUT_SETTINGS];
};

/* What the user typed. */
struct request {
    xorpack_build_options options;
    bool has_seed;
    const char *output, *report, *set_file;
    bool quiet;
    bool counts_each_input; /* each INPUT is a source of its own, not one of all of them */
    struct input_values input, list_input;
    struct words exclude, universe, old, new;
};

/* The target of these is a `struct request`. The first two are also a set file's [set]. */
extern const struct flag filter_flags[], rule_flags[];
extern const struct flag set_flags[], exclude_flags[], list_flags[], old_and_new_flags[];
extern const struct flag thread_flags[], memory_flags[], quiet_flags[];
extern const struct flag output_flags[], report_flags[], hashes_flags[], force_flags[];

/* And of these, which come from the table of input settings. */
const struct flag *input_flags(void);
const struct flag *list_input_flags(void);

extern const struct flag json_flags[]; /* bool */

/* clang-format off */
#define FILTER_GROUPS(r) {"Filter", filter_flags, &(r)}, {NULL, rule_flags, &(r)}
#define INPUT_GROUPS(r) {"Input", set_flags, &(r)}, {NULL, input_flags(), &(r)}, {"Lists", exclude_flags, &(r)}, {NULL, list_flags, &(r)}, {NULL, list_input_flags(), &(r)}
#define MACHINE_GROUPS(r) {"Machine", thread_flags, &(r)}, {NULL, memory_flags, &(r)}, {NULL, quiet_flags, &(r)}
#define RESULT_GROUPS(r) {NULL, report_flags, &(r)}, {NULL, hashes_flags, &(r)}, {NULL, force_flags, &(r)}
/* clang-format on */
