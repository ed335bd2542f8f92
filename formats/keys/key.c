#include "formats/keys/key.h"

const char *const key_type_names[KEY_TYPES] = {"any",  "text", "nocase", "exact", "hex",
                                               "uuid", "int",  "domain", "ip",    "serial"};

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

#define IS_SPACE(c) ((c) == ' ' || ((c) >= '\t' && (c) <= '\r'))
#define MAY_TRIM(c) (IS_SPACE(c) || (c) == 0xc2 || (c) == 0xa0 || (c) == 0xef || (c) == 0xbf)
#define ENDS_DIGEST(c)                                                                             \
    (((c) >= '0' && (c) <= '9') || (((c) | 0x20) >= 'a' && ((c) | 0x20) <= 'f') || (c) == '{' ||   \
     (c) == '}')
#define EDGE_FLAGS(c) (MAY_TRIM(c) * BYTE_MAY_TRIM | !ENDS_DIGEST(c) * BYTE_NO_DIGEST)
const uint8_t key_edge_flags[256] = {FOR_EVERY_BYTE(EDGE_FLAGS)};

/* How many bytes of padding the text starts or ends with. */
ALWAYS_INLINE size_t padding(struct text text, bool at_end) {
    const char *end = text.bytes + text.length;
    if (text.length >= 1 && IS_SPACE(*(at_end ? end - 1 : text.bytes))) return 1;
    if (text.length >= 2 && !memcmp(at_end ? end - 2 : text.bytes, NO_BREAK_SPACE, 2)) return 2;
    if (text.length >= 3 && !memcmp(at_end ? end - 3 : text.bytes, BYTE_ORDER_MARK, 3)) return 3;
    return 0;
}

struct text text_trim(struct text text) {
    if (!text.length || !(edge_flags(text) & BYTE_MAY_TRIM)) return text;
    for (size_t size; (size = padding(text, false));)
        text = (struct text){text.bytes + size, text.length - size};
    for (size_t size; (size = padding(text, true));) text.length -= size;
    return text;
}
