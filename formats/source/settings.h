/* The settings that describe key files. Flags, set files and plans are all made from this table. */
#pragma once

#include "formats/io/error.h"
#include "formats/source/text/options.h"

struct input_setting {
    const char *name;
    const char *value_name; /* NULL for a switch */
    const char *help;
};

enum { INPUT_SETTINGS = 9 };
extern const struct input_setting input_settings[INPUT_SETTINGS];

/* NULL if there is none of that name. */
const struct input_setting *input_setting_named(const char *name);

/* The value is copied. A switch takes NULL, "yes", "no", "true" or "false". */
xorpack_status input_option_set(struct input_options *options, const char *name, const char *value,
                                xorpack_error *error);
