#include "formats/source/text/json_string.h"

#include "formats/keys/spelling.h"

enum { FIRST_HIGH_SURROGATE = 0xd800, FIRST_LOW_SURROGATE = 0xdc00, AFTER_SURROGATES = 0xe000 };
enum { LAST_CODE_POINT = 0x10ffff };

static const char escape_letters[] = "\"\\/bfnrt", escape_meanings[] = "\"\\/\b\f\n\r\t";

static bool is_surrogate(uint32_t code) {
    return code >= FIRST_HIGH_SURROGATE && code < AFTER_SURROGATES;
}

static const char *read_code_unit(const char *at, uint32_t *unit) {
    uint8_t bytes[8];
    if (at[0] != '\\' || at[1] != 'u' || !hex_decode((struct text){at + 2, 4}, bytes)) return NULL;
    *unit = (uint32_t)bytes[0] << 8 | bytes[1];
    return at + 6;
}

static const char *read_escape(const char *at, uint32_t *code) {
    const char *letter = memchr(escape_letters, at[1], sizeof escape_letters - 1);
    if (letter) {
        *code = (uint8_t)escape_meanings[letter - escape_letters];
        return at + 2;
    }
    at = read_code_unit(at, code);
    if (!at || !is_surrogate(*code)) return at;
    uint32_t high = *code, low;
    at = read_code_unit(at, &low);
    if (!at || high >= FIRST_LOW_SURROGATE || low < FIRST_LOW_SURROGATE || !is_surrogate(low))
        return NULL;
    *code = 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
    return at;
}

/* How many bytes follow the first in the UTF-8 of a character. */
static int continuation_bytes(uint32_t code) {
    return (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
}

const char *json_skip_character(const char *at) {
    uint32_t code = (uint8_t)*at;
    if (code == '\\') return read_escape(at, &code);
    if (code < 0xc0 || code >= 0xf8) return NULL;
    int more = 1 + (code >= 0xe0) + (code >= 0xf0);
    code &= 0x3fu >> more;
    for (int i = 1; i <= more; i++) {
        if ((at[i] & 0xc0) != 0x80) return NULL;
        code = code << 6 | (at[i] & 0x3f);
    }
    bool valid = continuation_bytes(code) == more && !is_surrogate(code) && code <= LAST_CODE_POINT;
    return valid ? at + 1 + more : NULL;
}

struct text json_unescape(struct text string, char *room) {
    char *out = room;
    for (const char *at = string.bytes; at && at < text_end(string);) {
        if (*at != '\\') {
            *out++ = *at++;
            continue;
        }
        uint32_t code = 0;
        at = read_escape(at, &code);
        int more = continuation_bytes(code);
        *out++ = (char)(more ? 0xff80u >> more | code >> 6 * more : code);
        while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    return text_between(room, out);
}
