/* The rules themselves, inline so that a loop over one rule keeps only that rule's code. */
#pragma once

#include "formats/keys/spelling.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* What a key's first or last byte says of it. */
enum { BYTE_MAY_TRIM = 1, BYTE_NO_DIGEST = 2 };
extern const uint8_t key_edge_flags[256];

/* These two are out of line because each copy of XXH3 costs the library kilobytes. */
uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed);
uint64_t hash_folded(struct text text, uint64_t seed);

enum { SHORTEST_DIGEST_TEXT = 32, SHORT_HASH_BYTES = 128 };

ALWAYS_INLINE uint64_t hash_inline(const void *bytes, size_t length, uint64_t seed) {
    if (UNLIKELY(length > SHORT_HASH_BYTES)) return hash_bytes(bytes, length, seed);
    return XXH3_64bits_withSeed(bytes, length, seed);
}

ALWAYS_INLINE unsigned edge_flags(struct text key) {
    return key_edge_flags[(uint8_t)key.bytes[0]] |
           key_edge_flags[(uint8_t)key.bytes[key.length - 1]];
}

/* True if two table look-ups show that the text rule hashes this key as it is. */
ALWAYS_INLINE bool is_plain_text(struct text key) {
    if (UNLIKELY(!key.length)) return false;
    unsigned too_short = key.length < SHORTEST_DIGEST_TEXT ? BYTE_NO_DIGEST : 0;
    return (edge_flags(key) | too_short) == BYTE_NO_DIGEST;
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

/* `type` is the rule's own. */
ALWAYS_INLINE enum key_verdict understand(xorpack_key_type type, const struct key_rule *rule,
                                          struct text key, struct key_form *form) {
    form->text = key;
    form->fold = false;
    if (type == XORPACK_KEYS_TEXT && is_plain_text(key)) return KEY_OK;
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

/* `inlined` chooses between the speed and the size of the caller. */
ALWAYS_INLINE enum key_verdict hash_key(xorpack_key_type type, bool inlined,
                                        const struct key_rule *rule, struct text key,
                                        uint64_t *hash) {
    struct key_form form;
    enum key_verdict verdict = understand(type, rule, key, &form);
    if (UNLIKELY(verdict)) return verdict;
    const void *bytes = has_digest(type) ? (const void *)form.digest : form.text.bytes;
    if (type == XORPACK_KEYS_INT) *hash = number_hash(number_salt(rule->seed), form.number);
    else if (form.fold) *hash = hash_folded(form.text, rule->seed);
    else if (inlined) *hash = hash_inline(bytes, form.text.length, rule->seed);
    else *hash = hash_bytes(bytes, form.text.length, rule->seed);
    return KEY_OK;
}
