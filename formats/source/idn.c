#include "formats/source/idn.h"

#include "formats/keys/spelling.h"

#include <idn2.h>
#include <stdio.h>

enum { LONGEST_UNICODE_NAME = 1023 };

static bool is_ascii(struct text text) {
    if (text.length < 16) return !text.length || !piece_any(short_piece(text) & 0x80);
    bytes16 all = {0};
    FOR_PIECES(text.length) all |= piece_at(text.bytes + at);
    return !piece_any(all & 0x80);
}

/* Browsers keep letters such as the German sharp s, so that comes first. They also follow names
 * with symbols, which libidn2 allows only under the older, transitional rules. */
static int convert(const char *name, char **ascii) {
    int result = idn2_to_ascii_8z(name, ascii, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL);
    if (result != IDN2_DISALLOWED) return result;
    return idn2_to_ascii_8z(name, ascii, IDN2_NFC_INPUT | IDN2_TRANSITIONAL);
}

struct text key_to_ascii(const struct key_rule *rule, struct text key, struct ascii_name *room) {
    if (rule->type != XORPACK_KEYS_DOMAIN) return key;
    struct text name = text_trim(key);
    if (is_ascii(name) || name.length > LONGEST_UNICODE_NAME || memchr(name.bytes, 0, name.length))
        return key;

    char unicode[LONGEST_UNICODE_NAME + 1], *ascii;
    snprintf(unicode, sizeof unicode, "%.*s", (int)name.length, name.bytes);
    if (convert(unicode, &ascii) != IDN2_OK) return key;
    size_t length = (size_t)snprintf(room->text, sizeof room->text, "%s", ascii);
    idn2_free(ascii);
    return length && length < sizeof room->text ? (struct text){room->text, length} : key;
}
