#include "formats/keys/canonical.h"
#include "formats/keys/hash.h"
#include "tests/support/support.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#define UUID "123e4567-e89b-12d3-a456-426614174000"
#define UPPER_UUID "123E4567-E89B-12D3-A456-426614174000"
#define UUID_BYTES_TEXT "\x12\x3e\x45\x67\xe8\x9b\x12\xd3\xa4\x56\x42\x66\x14\x17\x40\x00"
#define MD5 "d41d8cd98f00b204e9800998ecf8427e"
#define UPPER_MD5 "D41D8CD98F00B204E9800998ECF8427E"
#define HASHED(bytes) KEY_OK, bytes, sizeof(bytes) - 1
#define REJECTED(verdict) verdict, NULL, 0

static const struct {
    xorpack_key_type type;
    const char *key;
    enum key_verdict verdict;
    const char *hashed;
    size_t length;
} spellings[] = {
    {XORPACK_KEYS_TEXT, "Alice", HASHED("Alice")},
    {XORPACK_KEYS_TEXT, "\xef\xbb\xbf \ta b\xc2\xa0\r", HASHED("a b")},
    {XORPACK_KEYS_TEXT, "voil\xc3\xa0", HASHED("voil\xc3\xa0")},
    {XORPACK_KEYS_TEXT, " \r", REJECTED(KEY_BLANK)},
    {XORPACK_KEYS_TEXT, UPPER_MD5, HASHED(MD5)},
    {XORPACK_KEYS_TEXT, " " UPPER_MD5 "A\r", HASHED(MD5 "a")},
    {XORPACK_KEYS_TEXT, "D41D8CD98F00B204E9800998ECF8427",
     HASHED("D41D8CD98F00B204E9800998ECF8427")},
    {XORPACK_KEYS_TEXT, UPPER_MD5 "G" UPPER_MD5, HASHED(UPPER_MD5 "G" UPPER_MD5)},
    {XORPACK_KEYS_TEXT, UPPER_UUID, HASHED(UUID)},
    {XORPACK_KEYS_TEXT, "{" UPPER_UUID "}", HASHED("{" UUID "}")},
    {XORPACK_KEYS_NOCASE, " @AZ[`az{\xc3\x89 ", HASHED("@az[`az{\xc3\x89")},
    {XORPACK_KEYS_NOCASE, "Some.Longer.Name@Example.COM", HASHED("some.longer.name@example.com")},
    {XORPACK_KEYS_EXACT, " " UPPER_MD5 "\r", HASHED(" " UPPER_MD5 "\r")},
    {XORPACK_KEYS_EXACT, "", REJECTED(KEY_BLANK)},
    {XORPACK_KEYS_HEX, "00fFa9", HASHED("\0\xff\xa9")},
    {XORPACK_KEYS_HEX, " 0X00FFA9\r", HASHED("\0\xff\xa9")},
    {XORPACK_KEYS_HEX, "00ffa", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_HEX, "00ffag", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_HEX, "00ff", REJECTED(KEY_WRONG_LENGTH)},
    {XORPACK_KEYS_UUID, UPPER_UUID, HASHED(UUID_BYTES_TEXT)},
    {XORPACK_KEYS_UUID, "{" UUID "}", HASHED(UUID_BYTES_TEXT)},
    {XORPACK_KEYS_UUID, "URN:uuid:" UUID, HASHED(UUID_BYTES_TEXT)},
    {XORPACK_KEYS_UUID, "123e4567e89b12d3a456426614174000", HASHED(UUID_BYTES_TEXT)},
    {XORPACK_KEYS_UUID, "123e4567e-89b-12d3-a456-426614174000", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_INT, "18446744073709551616", REJECTED(KEY_OUT_OF_RANGE)},
    {XORPACK_KEYS_INT, "-9223372036854775809", REJECTED(KEY_OUT_OF_RANGE)},
    {XORPACK_KEYS_INT, "1.23E+15", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_INT, "1234:678", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_INT, "-", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_INT, "7.", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_INT, ".0", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_INT, "7.50", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_INT, "7.0.0", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_INT, "9007199254740992.0", REJECTED(KEY_INEXACT)},
    {XORPACK_KEYS_INT, "-9007199254740992.0", REJECTED(KEY_INEXACT)},
    {XORPACK_KEYS_DOMAIN, " WWW.Example.com.\r", HASHED("www.example.com")},
    {XORPACK_KEYS_DOMAIN, "_dmarc.xn--bcher-kva.example", HASHED("_dmarc.xn--bcher-kva.example")},
    {XORPACK_KEYS_DOMAIN,
     "b\xc3\xbc"
     "cher.example",
     REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_DOMAIN, "*.example.com", REJECTED(KEY_WIDE)},
    {XORPACK_KEYS_DOMAIN, "*.", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_DOMAIN, "*..", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_IP, " 192.0.2.1\r", HASHED("\0\0\0\0\0\0\0\0\0\0\xff\xff\xc0\0\2\1")},
    {XORPACK_KEYS_IP, "2001:db8::1", HASHED("\x20\1\x0d\xb8\0\0\0\0\0\0\0\0\0\0\0\1")},
    {XORPACK_KEYS_IP, "192.0.2.0/24", REJECTED(KEY_WIDE)},
    {XORPACK_KEYS_SERIAL, "00:9C:0d:20", HASHED("\x9c\x0d\x20")},
    {XORPACK_KEYS_SERIAL, "0X1001", HASHED("\x10\1")},
    {XORPACK_KEYS_SERIAL, "d", HASHED("\x0d")},
    {XORPACK_KEYS_SERIAL, "00:00", HASHED("\0")},
    {XORPACK_KEYS_SERIAL, "0" MD5 "0",
     HASHED("\x0d\x41\xd8\xcd\x98\xf0\x0b\x20\x4e\x98\0\x99\x8e\xcf\x84\x27\xe0")},
    {XORPACK_KEYS_SERIAL, MD5 MD5 MD5 MD5 MD5 MD5 MD5 MD5 "0", REJECTED(KEY_OUT_OF_RANGE)},
    {XORPACK_KEYS_SERIAL, "::", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_SERIAL, "0x", REJECTED(KEY_MALFORMED)},
    {XORPACK_KEYS_SERIAL, "-1f", REJECTED(KEY_MALFORMED)},
};

START_TEST(each_rule_hashes_what_the_format_says) {
    const char *key = spellings[_i].key;
    size_t length = strlen(key);
    for (uint64_t seed = 0; seed < 2; seed++) {
        struct key_rule rule = {spellings[_i].type, 3, seed};
        uint64_t hash = 0, batched;
        bool rejected;
        ck_assert_int_eq(key_hash(&rule, (struct text){key, length}, &hash), spellings[_i].verdict);
        ck_assert(spellings[_i].verdict ||
                  hash == XXH3_64bits_withSeed(spellings[_i].hashed, spellings[_i].length, seed));
        for (int path = 0; path < cpu_paths(); path++) {
            cpu_path = path;
            ck_assert_uint_eq(
                KERNEL_PICK(key_hash_many)(&rule, &key, &length, 1, &batched, &rejected),
                !!spellings[_i].verdict);
            ck_assert(rejected || batched == hash);
        }
    }
}

static void assert_number(const char *text, uint64_t number) {
    uint64_t hash;
    ck_assert_int_eq(key_hash(&(struct key_rule){XORPACK_KEYS_INT, 0, 7},
                              (struct text){text, strlen(text)}, &hash),
                     KEY_OK);
    ck_assert_msg(hash == number_hash_seeded(7, number), "%s", text);
}

START_TEST(numbers_of_every_length_keep_their_value) {
    uint64_t state = 1;
    assert_number("-1", UINT64_MAX);
    assert_number("18446744073709551615", UINT64_MAX);
    assert_number("-9223372036854775808", power_of_two(63));
    assert_number(" +000000000000000000000000007", 7);
    assert_number("700.00", 700);
    assert_number("9007199254740991.0", power_of_two(53) - 1);
    assert_number("-9007199254740991.0", 1 - power_of_two(53));
    for (int i = 0; i < 640; i++) {
        char text[24];
        uint64_t number = random_next(&state) >> i % 64;
        snprintf(text, sizeof text, "%llu", (unsigned long long)number);
        assert_number(text, number);
    }
}

START_TEST(long_keys_fold_like_short_ones) {
    char key[3000], lower[3000];
    uint64_t state = 2, hash, wrong = 0;
    for (size_t i = 0; i < sizeof key; i++)
        lower[i] = (char)tolower(key[i] = (char)('A' + random_below(&state, 58)));
    for (size_t length = 1; length <= sizeof key; length++) {
        key_hash(&(struct key_rule){XORPACK_KEYS_NOCASE, 0, length % 2}, (struct text){key, length},
                 &hash);
        wrong += hash != XXH3_64bits_withSeed(lower, length, length % 2);
    }
    ck_assert_uint_eq(wrong, 0);
}

/* Names of every length, most with one byte changed, each in a block of its exact size. */
START_TEST(names_are_what_a_regular_expression_says) {
    const struct key_rule rule = {XORPACK_KEYS_DOMAIN, 0, 0};
    regex_t pattern;
    ck_assert(!regcomp(&pattern, "^[a-z0-9_-]+(\\.[a-z0-9_-]+)*$", REG_EXTENDED | REG_NOSUB));
    uint64_t state = 3;
    for (int i = 0; i < 60000; i++) {
        size_t length = 1 + random_below(&state, i % 20 ? 40 : 260);
        char *key = malloc(length), lower[261] = {0};
        for (size_t at = 0; at < length; at++)
            key[at] = (char)(at % 7 == 3 ? '.' : "az09-_"[random_below(&state, 6)]);
        key[random_below(&state, length)] = (char)(i % 5 < 2 ? '.' : 1 + random_below(&state, 255));
        if (text_trim((struct text){key, length}).length < length) key[0] = key[length - 1] = 'a';
        size_t name_length = length - (key[length - 1] == '.');
        for (size_t at = 0; at < name_length; at++) lower[at] = (char)tolower((uint8_t)key[at]);
        bool is_name = name_length <= 253 && !regexec(&pattern, lower, 0, NULL, 0), rejected;
        uint64_t hash;
        cpu_path = (int)random_below(&state, cpu_paths());
        KERNEL_PICK(key_hash_many)(&rule, (const char *[]){key}, &length, 1, &hash, &rejected);
        if (rejected == is_name || (is_name && hash != XXH3_64bits(lower, name_length)))
            ck_abort_msg("%.*s", (int)length, key);
        free(key);
    }
    regfree(&pattern);
}

static const struct {
    xorpack_key_type type;
    const char *key, *canonical, *other;
} canonicals[] = {
    {XORPACK_KEYS_TEXT, " " UPPER_MD5, MD5, MD5 "0"},
    {XORPACK_KEYS_TEXT, "Ant\r", "Ant", "ant"},
    {XORPACK_KEYS_NOCASE, "Ant", "ant", "anu"},
    {XORPACK_KEYS_HEX, "0x00FFA9", "00ffa9", "00ffa8"},
    {XORPACK_KEYS_UUID, "{" UPPER_UUID "}", UUID, MD5},
    {XORPACK_KEYS_INT, "-1", "18446744073709551615", "1"},
    {XORPACK_KEYS_SERIAL, "0:0A:BC", "0abc", "abc0"},
    {XORPACK_KEYS_DOMAIN, "A.Example.", "a.example", "*.a.example"},
    {XORPACK_KEYS_IP, "::FFFF:c000:201", "192.0.2.1", "::c000:201"},
    {XORPACK_KEYS_IP, "2001:0DB8:0::1/128", "2001:db8::1", "2001:db8::"},
    {XORPACK_KEYS_DOMAIN, "*.A.Example.", "*.a.example", NULL},
    {XORPACK_KEYS_IP, "192.0.2.64-192.0.2.127", "192.0.2.64/26", NULL},
    {XORPACK_KEYS_IP, "192.0.2.1 - 192.0.2.2", "192.0.2.1-192.0.2.2", NULL},
    {XORPACK_KEYS_IP, "2001::1/0", "::/0", NULL},
};

START_TEST(equal_keys_have_one_canonical_text) {
    const struct key_rule rule = {canonicals[_i].type, 3, 0};
    struct text key = text_of(canonicals[_i].key), canonical = text_of(canonicals[_i].canonical);
    char text[64] = {0};
    ck_assert_uint_eq(key_canonical(&rule, key, text, canonical.length - 1), canonical.length);
    ck_assert_str_eq(text, "");
    ck_assert_uint_eq(key_canonical(&rule, key, text, canonical.length), canonical.length);
    ck_assert_str_eq(text, canonical.bytes);
    ck_assert(key_equal(&rule, key, canonical) == !!canonicals[_i].other);
    ck_assert(!key_equal(&rule, key, text_of(canonicals[_i].other)));
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, names_are_what_a_regular_expression_says);
    tcase_add_loop_test(tests, equal_keys_have_one_canonical_text, 0, COUNT_OF(canonicals));
    tcase_add_loop_test(tests, each_rule_hashes_what_the_format_says, 0, COUNT_OF(spellings));
    tcase_add_test(tests, numbers_of_every_length_keep_their_value);
    tcase_add_test(tests, long_keys_fold_like_short_ones);
}
