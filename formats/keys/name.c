#include "formats/keys/name.h"

#define IN_LABEL(c)                                                                                \
    (((c) >= 'a' && (c) <= 'z') || ((c) >= '0' && (c) <= '9') || (c) == '-' || (c) == '_')
const bool label_bytes[256] = {FOR_EVERY_BYTE(IN_LABEL)};

static bool is_name(struct text text) {
    char lower[LONGEST_NAME];
    if (is_plain_name(text)) return true;
    if (!text.length || text.length > LONGEST_NAME) return false;
    lower_into(lower, text);
    if (is_plain_name((struct text){lower, text.length})) return true;

    bool in_label = false;
    for (size_t i = 0; i < text.length; i++) {
        if (lower[i] == '.' ? !in_label : !label_bytes[(uint8_t)lower[i]]) return false;
        in_label = lower[i] != '.';
    }
    return in_label;
}

unsigned name_labels(struct text name) {
    unsigned labels = 1;
    for (size_t i = 0; i < name.length; i++) labels += name.bytes[i] == '.';
    return labels;
}

enum key_verdict name_parse(struct text text, struct text *name) {
    bool wildcard = text.length > 2 && text.bytes[0] == '*' && text.bytes[1] == '.';
    *name = wildcard ? (struct text){text.bytes + 2, text.length - 2} : text;
    if (name->length && name->bytes[name->length - 1] == '.') name->length--;
    if (!is_name(*name)) return KEY_MALFORMED;
    if (!wildcard) return KEY_OK;
    return name_labels(*name) <= MOST_WILDCARD_LABELS ? KEY_WIDE : KEY_MALFORMED;
}
