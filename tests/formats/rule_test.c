#include "formats/keys/hash.h"
#include "tests/support/support.h"

#include <ctype.h>
#include <stdio.h>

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

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_rule_hashes_what_the_format_says, 0, COUNT_OF(spellings));
    tcase_add_test(tests, numbers_of_every_length_keep_their_value);
    tcase_add_test(tests, long_keys_fold_like_short_ones);
}
