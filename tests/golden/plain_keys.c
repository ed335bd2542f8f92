/* The plain reader's key rules: "Keys" and "Covering" in docs/format.md. */
#include "tests/golden/plain.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>

enum { TEXT = 1, NOCASE, EXACT, HEX, UUID, INT, DOMAIN, IP, SERIAL };

typedef unsigned __int128 address;

static bool drop_prefix(bytes *key, const char *text) {
    size_t size = strlen(text);
    if (key->size < size || memcmp(key->at, text, size) != 0) return false;
    key->at += size;
    key->size -= size;
    return true;
}

static bool drop_suffix(bytes *key, const char *text) {
    size_t size = strlen(text);
    if (key->size < size || memcmp(key->at + key->size - size, text, size) != 0) return false;
    key->size -= size;
    return true;
}

static bytes trim(bytes key) {
    const char *blanks[] = {"\t", "\n", "\v", "\f", "\r", " ", "\xc2\xa0", "\xef\xbb\xbf"};
    for (size_t i = 0; i < 8; i++)
        if (drop_prefix(&key, blanks[i]) || drop_suffix(&key, blanks[i])) return trim(key);
    return key;
}

static bytes without_braces(bytes key) {
    bytes inner = key;
    return drop_prefix(&inner, "{") && drop_suffix(&inner, "}") ? inner : key;
}

static bool is_hex(bytes key) {
    for (size_t i = 0; i < key.size; i++)
        if (!isxdigit(key.at[i])) return false;
    return true;
}

static bool is_dashed_uuid(bytes key) {
    const char *shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    if (key.size != 36) return false;
    for (size_t i = 0; i < 36; i++)
        if (shape[i] == '-' ? key.at[i] != '-' : !isxdigit(key.at[i])) return false;
    return true;
}

static void lower(bytes key) {
    for (size_t i = 0; i < key.size; i++) key.at[i] = (uint8_t)tolower(key.at[i]);
}

/* In place, from lower-case digits, passing over dashes. */
static bytes decode_hex(bytes key) {
    size_t digits = 0;
    for (size_t i = 0; i < key.size; i++) {
        if (key.at[i] == '-') continue;
        int value = isdigit(key.at[i]) ? key.at[i] - '0' : key.at[i] - 'a' + 10;
        key.at[digits / 2] = (uint8_t)(digits % 2 ? key.at[digits / 2] << 4 | value : value);
        digits++;
    }
    return (bytes){key.at, digits / 2};
}

static bool hash_int(bytes key, uint64_t seed, uint64_t *hash) {
    bytes whole = key;
    while (drop_suffix(&whole, "0")) continue;
    bool has_fraction = whole.size < key.size && drop_suffix(&whole, ".");
    if (has_fraction) key = whole;
    bool negative = drop_prefix(&key, "-");
    if (!negative) drop_prefix(&key, "+");
    uint64_t x = 0;
    for (size_t i = 0; i < key.size; i++) {
        uint64_t digit = (uint64_t)key.at[i] - '0';
        if (digit > 9 || x > (UINT64_MAX - digit) / 10) return false;
        x = x * 10 + digit;
    }
    if (!key.size || (negative && x > 1ull << 63) || (has_fraction && x >= 1ull << 53))
        return false;
    x = ((negative ? -x : x) ^ scramble(seed + 0x9e3779b97f4a7c15)) * 0xbf58476d1ce4e5b9;
    *hash = __builtin_bswap64(__builtin_bswap64(x) * 0x94d049bb133111eb) * 0xd6e8feb86659fd93;
    return true;
}

static bool hash_serial(bytes key, uint64_t seed, uint64_t *hash) {
    drop_prefix(&key, "0x");
    uint8_t digits[256]; /* filled from the right, after zeros */
    size_t seen = 0, significant = 0;
    memset(digits, '0', sizeof digits);
    for (size_t i = key.size; i--;) {
        if (key.at[i] == ':') continue;
        if (!isxdigit(key.at[i])) return false;
        seen++;
        if (key.at[i] == '0') continue;
        if (seen > sizeof digits) return false;
        digits[sizeof digits - seen] = key.at[i];
        significant = seen;
    }
    size_t size = significant ? significant + significant % 2 : 2;
    bytes decoded = decode_hex((bytes){digits + sizeof digits - size, size});
    *hash = XXH3_64bits_withSeed(decoded.at, decoded.size, seed);
    return seen;
}

/* For a key that is trimmed and in lower case, as far as its rule asks. */
static bool hash_key(const key_header *header, bytes key, uint64_t *hash) {
    if (header->rule == INT) return hash_int(key, header->seed, hash);
    if (header->rule == SERIAL) return hash_serial(key, header->seed, hash);
    if (header->rule == HEX) {
        drop_prefix(&key, "0x");
        if (!key.size || key.size % 2 || key.size > 256 || !is_hex(key)) return false;
        if (header->digest_length && key.size != 2 * header->digest_length) return false;
        key = decode_hex(key);
    } else if (header->rule == UUID) {
        drop_prefix(&key, "urn:uuid:");
        key = without_braces(key);
        if (!is_dashed_uuid(key) && !(key.size == 32 && is_hex(key))) return false;
        key = decode_hex(key);
    }
    *hash = XXH3_64bits_withSeed(key.at, key.size, header->seed);
    return true;
}

static bool is_name(bytes key) {
    for (size_t i = 0; i < key.size; i++) {
        bool dot = key.at[i] == '.';
        if (dot && (!i || i + 1 == key.size || key.at[i - 1] == '.')) return false;
        if (!dot && !isalnum(key.at[i]) && key.at[i] != '-' && key.at[i] != '_') return false;
    }
    return key.size >= 1 && key.size <= 253;
}

static bool allows_name(bytes table, bytes name) {
    uint8_t own[256];
    for (size_t i = 0; i < name.size; i++) own[i] = name.at[name.size - 1 - i];
    own[name.size] = '.';
    own[name.size + 1] = '$';
    uint64_t count = table.size ? number(table.at, 4) : 0, start = 4 + 4 * count;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t end = number(table.at + 4 + 4 * i, 4);
        if (end - start <= name.size + 2 && !memcmp(own, table.at + start, end - start))
            return true;
        start = end;
    }
    return false;
}

static const char *answer_name(const key_header *header, bytes key, bool (*answer_hash)(uint64_t)) {
    drop_suffix(&key, ".");
    if (!is_name(key)) return "rejected";
    bool maybe = answer_hash(XXH3_64bits_withSeed(key.at, key.size, header->seed));
    for (size_t start = key.size, labels = 0; start-- && labels < 64;) {
        if (start && key.at[start - 1] != '.') continue;
        uint64_t hash = XXH3_64bits_withSeed(key.at + start, key.size - start, header->seed);
        labels++;
        if (header->depths >> (labels - 1) & 1) maybe |= answer_hash(scramble(hash + labels));
    }
    return maybe && !allows_name(header->allowed, key) ? "maybe" : "no";
}

/* One to three digits. */
static bool take_small_number(bytes *text, unsigned *value) {
    size_t digits = 0;
    for (*value = 0; digits < 3 && digits < text->size && isdigit(text->at[digits]); digits++)
        *value = *value * 10 + text->at[digits] - '0';
    text->at += digits;
    text->size -= digits;
    return digits;
}

static address address_of(const uint8_t at[16]) {
    address value = 0;
    for (int i = 0; i < 16; i++) value = value << 8 | at[i];
    return value;
}

/* inet_pton takes no leading zeros in IPv4, so that part is first rewritten in hex. */
static bool read_address(bytes text, address *value) {
    bytes inner = text;
    if (memchr(text.at, ':', text.size) && drop_prefix(&inner, "[") && drop_suffix(&inner, "]"))
        text = inner;
    if (text.size > 60 || memchr(text.at, 0, text.size)) return false;
    char spelled[80];
    snprintf(spelled, sizeof spelled, "%s%.*s",
             memchr(text.at, ':', text.size) ? "" : "::ffff:", (int)text.size, text.at);
    char *last = strrchr(spelled, ':') + 1;
    if (strchr(last, '.') || !memchr(text.at, ':', text.size)) {
        bytes rest = {(uint8_t *)last, strlen(last)};
        unsigned parts[4];
        for (int i = 0; i < 4; i++)
            if ((i && !drop_prefix(&rest, ".")) || !take_small_number(&rest, &parts[i]) ||
                parts[i] > 255)
                return false;
        if (rest.size) return false;
        sprintf(last, "%02x%02x:%02x%02x", parts[0], parts[1], parts[2], parts[3]);
    }
    uint8_t parsed[16];
    if (inet_pton(AF_INET6, spelled, parsed) != 1) return false;
    *value = address_of(parsed);
    return true;
}

/* An address, or a range that holds one. */
static bool read_one_address(bytes key, address *value) {
    size_t mark = 0;
    while (mark < key.size && key.at[mark] != '/' && key.at[mark] != '-') mark++;
    if (mark == key.size) return read_address(key, value);
    bytes left = {key.at, mark}, right = {key.at + mark + 1, key.size - mark - 1};
    address last;
    if (key.at[mark] == '-')
        return read_address(trim(left), value) && read_address(trim(right), &last) &&
               last == *value;
    unsigned length;
    return read_address(left, value) && take_small_number(&right, &length) && !right.size &&
           length == (memchr(left.at, ':', left.size) ? 128 : 32);
}

static uint64_t hash_address(address value, uint64_t seed) {
    uint8_t at[16];
    for (int i = 0; i < 16; i++) at[i] = (uint8_t)(value >> (120 - 8 * i));
    return XXH3_64bits_withSeed(at, 16, seed);
}

static const char *answer_address(const key_header *header, bytes key,
                                  bool (*answer_hash)(uint64_t)) {
    address value;
    if (!read_one_address(key, &value)) return "rejected";
    bool maybe = answer_hash(hash_address(value, header->seed)), ipv4 = value >> 32 == 0xffff;
    for (unsigned length = ipv4 ? 112 : 16; length < 128; length += 4) {
        address first = value >> (128 - length) << (128 - length);
        if (header->depths >> (ipv4 ? (length - 112) / 4 : 4 + (length - 16) / 4) & 1)
            maybe |= answer_hash(scramble(hash_address(first, header->seed) + length));
    }
    for (size_t at = 0; at < header->allowed.size; at += 32)
        if (address_of(header->allowed.at + at) <= value &&
            value <= address_of(header->allowed.at + at + 16))
            return "no";
    return maybe ? "maybe" : "no";
}

const char *answer_key(const key_header *header, bytes key, bool (*answer_hash)(uint64_t)) {
    if (header->rule != EXACT) key = trim(key);
    bool digest_like = (key.size >= 32 && is_hex(key)) || is_dashed_uuid(without_braces(key));
    if (header->rule == TEXT ? digest_like : header->rule != EXACT) lower(key);
    if (!key.size) return "rejected";
    if (header->rule == DOMAIN) return answer_name(header, key, answer_hash);
    if (header->rule == IP) return answer_address(header, key, answer_hash);
    uint64_t hash;
    return !hash_key(header, key, &hash) ? "rejected" : answer_hash(hash) ? "maybe" : "no";
}
