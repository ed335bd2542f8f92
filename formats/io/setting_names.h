/* Turns the marks of SETTING and SETTING_IS in a message into what its reader would type. */
#pragma once

#include "formats/io/error.h"

/* With {"", " = ", ""}, SETTING_IS("keys", "int") becomes "keys = int". */
struct setting_style {
    const char *before_name, *before_value;
    const char *without_value; /* follows a name that has no value */
    /* Unless NULL, only the settings for which it is true are spelled. The rest keep their marks.
     */
    bool (*applies_to)(const char *name);
};

void settings_spell(xorpack_error *error, const struct setting_style *style);
