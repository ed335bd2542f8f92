#include "formats/io/setting_names.h"

#include <stdio.h>
#include <string.h>

enum { MARK_NAME = '\001', MARK_VALUE = '\002', LONGEST_NAME = 32 };

void settings_spell(xorpack_error *error, const struct setting_style *style) {
    for (char *mark = error->message; (mark = strchr(mark, MARK_NAME)); mark++) {
        char name[LONGEST_NAME], spelled[sizeof error->message];
        size_t name_length = strcspn(mark + 1, "\002\003");
        snprintf(name, sizeof name, "%.*s", (int)name_length, mark + 1);
        if (style->applies_to && !style->applies_to(name)) continue;

        const char *after_name = mark + 1 + name_length;
        bool has_value = *after_name == MARK_VALUE;
        const char *value = after_name + has_value;
        size_t value_length = strcspn(value, "\003");
        const char *rest = value + value_length + (value[value_length] != 0);
        size_t room = sizeof error->message - (size_t)(mark - error->message);
        if (snprintf(spelled, room, "%s%s%s%.*s%s", style->before_name, name,
                     has_value ? style->before_value : style->without_value, (int)value_length,
                     value, rest) < 0)
            return;
        memcpy(mark, spelled, strlen(spelled) + 1);
    }
}
