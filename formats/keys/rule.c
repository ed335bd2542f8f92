#define XXH_NO_INLINE_HINTS 1 /* these are the rare paths, and the library must stay small */
#include "formats/io/checksum.h"
#include "formats/keys/hash.h"

const char *const key_type_names[KEY_TYPES] = {"any", "text", "nocase", "exact",
                                               "hex", "uuid", "int"};

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

#define IS_SPACE(c) ((c) == ' ' || ((c) >= '\t' && (c) <= '\r'))
#define MAY_TRIM(c) (IS_SPACE(c) || (c) == 0xc2 || (c) == 0xa0 || (c) == 0xef || (c) == 0xbf)
#define ENDS_DIGEST(c)                                                                             \
    (((c) >= '0' && (c) <= '9') || (((c) | 0x20) >= 'a' && ((c) | 0x20) <= 'f') || (c) == '{' ||   \
     (c) == '}')
#define FLAGS_1(c) (MAY_TRIM(c) * BYTE_MAY_TRIM | !ENDS_DIGEST(c) * BYTE_NO_DIGEST)
#define FLAGS_4(c) FLAGS_1(c), FLAGS_1((c) + 1), FLAGS_1((c) + 2), FLAGS_1((c) + 3)
#define FLAGS_16(c) FLAGS_4(c), FLAGS_4((c) + 4), FLAGS_4((c) + 8), FLAGS_4((c) + 12)
#define FLAGS_64(c) FLAGS_16(c), FLAGS_16((c) + 16), FLAGS_16((c) + 32), FLAGS_16((c) + 48)
const uint8_t key_edge_flags[256] = {FLAGS_64(0), FLAGS_64(64), FLAGS_64(128), FLAGS_64(192)};

/* How many bytes of padding the text starts or ends with. */
ALWAYS_INLINE size_t padding(struct text text, bool at_end) {
    const char *end = text.bytes + text.length;
    if (text.length >= 1 && IS_SPACE(*(at_end ? end - 1 : text.bytes))) return 1;
    if (text.length >= 2 && !memcmp(at_end ? end - 2 : text.bytes, NO_BREAK_SPACE, 2)) return 2;
    if (text.length >= 3 && !memcmp(at_end ? end - 3 : text.bytes, BYTE_ORDER_MARK, 3)) return 3;
    return 0;
}

struct text text_trim(struct text text) {
    for (size_t size; (size = padding(text, false));) text.bytes += size, text.length -= size;
    for (size_t size; (size = padding(text, true));) text.length -= size;
    return text;
}

static uint64_t hash_folded(struct text text, uint64_t seed) {
    char lower[1024];
    if (text.length <= sizeof lower)
        return lower_into(lower, text), hash_bytes(lower, text.length, seed);
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset_withSeed(&state, seed);
    for (size_t at = 0; at < text.length; at += sizeof lower) {
        size_t length = min_u64(sizeof lower, text.length - at);
        lower_into(lower, (struct text){text.bytes + at, length});
        XXH3_64bits_update(&state, lower, length);
    }
    return XXH3_64bits_digest(&state);
}

ALWAYS_INLINE struct text without_prefix(struct text text, const char *prefix) {
    size_t length = strlen(prefix);
    bool has = text.length > length;
    for (size_t i = 0; has && i < length; i++)
        has = (text.bytes[i] | is_upper(text.bytes[i]) << 5) == prefix[i];
    return has ? (struct text){text.bytes + length, text.length - length} : text;
}

ALWAYS_INLINE enum key_verdict understand_hex(unsigned digest_length, struct text key,
                                              struct key_form *form) {
    if (UNLIKELY(key.length > 2 && (key.bytes[1] | 0x20) == 'x')) key = without_prefix(key, "0x");
    form->text.length = key.length / 2;
    if (key.length % 2 || key.length / 2 > MAX_DIGEST || !hex_decode(key, form->digest))
        return KEY_MALFORMED;
    return key.length / 2 == digest_length ? KEY_OK : KEY_WRONG_LENGTH;
}

ALWAYS_INLINE enum key_verdict understand_uuid(struct text key, struct key_form *form) {
    if (UNLIKELY(key.length != 36 && key.length != 32))
        key = without_braces(without_prefix(key, "urn:uuid:"));
    form->text.length = UUID_BYTES;
    bool decoded =
        key.length == 32 ? hex_decode(key, form->digest) : dashed_uuid_decode(key, form->digest);
    return decoded ? KEY_OK : KEY_MALFORMED;
}

/* Out of line, or clang copies it into its callers. */
__attribute__((noinline)) enum key_verdict key_understand(const struct key_rule *rule,
                                                          struct text key, struct key_form *form) {
    xorpack_key_type type = rule->type;
    form->text = key;
    form->fold = false;
    if (type != XORPACK_KEYS_EXACT && UNLIKELY(key.length && edge_flags(key) & BYTE_MAY_TRIM))
        form->text = key = text_trim(key);
    if (UNLIKELY(!key.length)) return KEY_BLANK;
    if (type == XORPACK_KEYS_HEX) return understand_hex(rule->digest_length, key, form);
    if (type == XORPACK_KEYS_UUID) return understand_uuid(key, form);
    if (type == XORPACK_KEYS_INT) return decimal_decode(key, &form->number);
    if (type == XORPACK_KEYS_NOCASE) form->fold = has_upper(key);
    if (type == XORPACK_KEYS_TEXT && key.length >= SHORTEST_DIGEST_TEXT && has_upper(key))
        form->fold = all_hex(key) || dashed_uuid_decode(without_braces(key), form->digest);
    return KEY_OK;
}

static inline bool has_digest(xorpack_key_type type) {
    return type == XORPACK_KEYS_HEX || type == XORPACK_KEYS_UUID;
}

enum key_verdict key_hash(const struct key_rule *rule, struct text key, uint64_t *hash) {
    struct key_form form;
    enum key_verdict verdict = key_understand(rule, key, &form);
    if (verdict) return verdict;
    if (rule->type == XORPACK_KEYS_INT) *hash = number_hash_seeded(rule->seed, form.number);
    else if (form.fold) *hash = hash_folded(form.text, rule->seed);
    else
        *hash = hash_bytes(has_digest(rule->type) ? (const void *)form.digest : form.text.bytes,
                           form.text.length, rule->seed);
    return KEY_OK;
}

enum key_verdict key_hash_number(const struct key_rule *rule, uint64_t number, uint64_t *hash) {
    if (rule->type == XORPACK_KEYS_INT)
        return *hash = number_hash_seeded(rule->seed, number), KEY_OK;
    char digits[20], *end = digits + sizeof digits, *first = end;
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    return key_hash(rule, (struct text){first, (size_t)(end - first)}, hash);
}

enum key_verdict key_hash_digest(const struct key_rule *rule, const void *digest, size_t length,
                                 uint64_t *hash) {
    if (!length || length > MAX_DIGEST) return KEY_WRONG_LENGTH;
    if (has_digest(rule->type)) {
        *hash = hash_bytes(digest, length, rule->seed);
        return length == (rule->type == XORPACK_KEYS_HEX ? rule->digest_length : UUID_BYTES)
                   ? KEY_OK
                   : KEY_WRONG_LENGTH;
    }
    char text[2 * MAX_DIGEST + 1];
    hex_encode(text, digest, length);
    return key_hash(rule, (struct text){text, 2 * length}, hash);
}
