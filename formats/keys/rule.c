#define XXH_NO_INLINE_HINTS 1 /* these are the rare paths, and the library must stay small */
#include "formats/keys/rule.h"

#include "formats/keys/as_text.h"
#include "formats/keys/hash.h"

static uint64_t hash_folded(struct text text, uint64_t seed) {
    char lower[1024];
    if (text.length <= sizeof lower) {
        lower_into(lower, text);
        return hash_bytes(lower, text.length, seed);
    }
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

/* Dataframes write a column of whole numbers as floats, "7.0", once it has a gap. From 2^53 on, a
 * float stands for several numbers, so the digits may not be the ones that were meant. */
static enum key_verdict understand_float(struct text key, uint64_t *number) {
    size_t length = key.length;
    while (length && key.bytes[length - 1] == '0') length--;
    if (length < 2 || length == key.length || key.bytes[length - 1] != '.') return KEY_MALFORMED;
    enum key_verdict verdict = decimal_decode((struct text){key.bytes, length - 1}, number);
    if (verdict) return verdict;
    uint64_t magnitude = key.bytes[0] == '-' ? -*number : *number;
    return magnitude < power_of_two(53) ? KEY_OK : KEY_INEXACT;
}

ALWAYS_INLINE enum key_verdict understand_int(struct text key, struct key_form *form) {
    enum key_verdict verdict = decimal_decode(key, &form->number);
    return UNLIKELY(verdict == KEY_MALFORMED) ? understand_float(key, &form->number) : verdict;
}

/* The number's bytes without leading zeros, and one byte for 0. */
static enum key_verdict understand_serial(struct text key, struct key_form *form) {
    key = without_prefix(key, "0x");
    size_t at = 0, count = 0;
    bool any_zero = false;
    for (; at < key.length && (key.bytes[at] == '0' || key.bytes[at] == ':'); at++)
        any_zero |= key.bytes[at] == '0';

    char room[2 + 2 * MAX_DIGEST + 1], *digits = mempcpy(room, "00", 2);
    /* Most have no colon to take out. */
    if (key.length - at <= 2 * MAX_DIGEST && !memchr(key.bytes, ':', key.length)) {
        count = key.length - at;
        memcpy(digits, key.bytes + at, count);
        at = key.length;
    }
    for (; at < key.length && count <= 2 * MAX_DIGEST; at++) {
        digits[count] = key.bytes[at];
        count += key.bytes[at] != ':';
    }
    if (count > 2 * MAX_DIGEST)
        return all_hex((struct text){digits, count}) ? KEY_OUT_OF_RANGE : KEY_MALFORMED;
    if (!count && !any_zero) return KEY_MALFORMED;
    size_t padded = max_u64(round_up(count, 2), 2);
    form->text.length = padded / 2;
    return hex_decode((struct text){digits + count - padded, padded}, form->digest) ? KEY_OK
                                                                                    : KEY_MALFORMED;
}

static enum key_verdict understand_name(struct text key, struct key_form *form) {
    enum key_verdict verdict = name_parse(key, &form->text);
    form->fold = !verdict && has_upper(form->text);
    return verdict;
}

static enum key_verdict understand_address(struct text key, struct key_form *form) {
    struct address_range range = {0};
    enum key_verdict verdict = address_range_parse(key, &range);
    address_store(form->digest, range.first);
    form->text.length = ADDRESS_BYTES;
    return verdict;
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
    if (type == XORPACK_KEYS_INT) return understand_int(key, form);
    if (type == XORPACK_KEYS_DOMAIN) return understand_name(key, form);
    if (type == XORPACK_KEYS_IP) return understand_address(key, form);
    if (type == XORPACK_KEYS_SERIAL) return understand_serial(key, form);
    if (type == XORPACK_KEYS_NOCASE) form->fold = has_upper(key);
    if (type == XORPACK_KEYS_TEXT && key.length >= SHORTEST_DIGEST_TEXT && has_upper(key))
        form->fold = all_hex(key) || dashed_uuid_decode(without_braces(key), form->digest);
    return KEY_OK;
}

/* What is hashed under any rule but int, once it is folded. */
static struct text form_bytes(xorpack_key_type type, const struct key_form *form) {
    if (key_type_is_text(type) || type == XORPACK_KEYS_DOMAIN) return form->text;
    return (struct text){(const char *)form->digest, form->text.length};
}

enum key_verdict key_hash(const struct key_rule *rule, struct text key, uint64_t *hash) {
    struct key_form form;
    enum key_verdict verdict = key_understand(rule, key, &form);
    if (verdict) return verdict;
    struct text bytes = form_bytes(rule->type, &form);
    if (rule->type == XORPACK_KEYS_INT) *hash = number_hash_seeded(rule->seed, form.number);
    else if (form.fold) *hash = hash_folded(bytes, rule->seed);
    else *hash = hash_bytes(bytes.bytes, bytes.length, rule->seed);
    return KEY_OK;
}

enum key_verdict key_hash_number(const struct key_rule *rule, uint64_t number, uint64_t *hash) {
    char room[NUMBER_TEXT_ROOM];
    if (rule->type != XORPACK_KEYS_INT)
        return key_hash(rule, number_as_text(number, false, room), hash);
    *hash = number_hash_seeded(rule->seed, number);
    return KEY_OK;
}

static char folded(char c, bool fold) { return (char)(c | (fold && is_upper(c)) << 5); }

bool key_equal(const struct key_rule *rule, struct text a, struct text b) {
    struct key_form one = {0}, other = {0};
    if (key_understand(rule, a, &one) || key_understand(rule, b, &other)) return false;
    if (rule->type == XORPACK_KEYS_INT) return one.number == other.number;
    a = form_bytes(rule->type, &one);
    b = form_bytes(rule->type, &other);
    if (a.length != b.length) return false;
    for (size_t i = 0; i < a.length; i++)
        if (folded(a.bytes[i], one.fold) != folded(b.bytes[i], other.fold)) return false;
    return true;
}
