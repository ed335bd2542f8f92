/* The xorpack_ask_* batches, and numbers and digests: each must get the answer of its text. */
#include "tests/support/support.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>

enum { MEMBERS = 400, ASKED = 2311, ROOM = 260 };

static const char *const rules[] = {"text", "nocase", "exact", "hex",   "uuid",
                                    "int",  "domain", "ip",    "serial"};
static char texts[ASKED][ROOM];
static bool answers[ASKED], valid[ASKED];

/* The members are those of the first texts that the rule takes. With 4 bits, many others match. */
static xorpack *build(const char *rule, const char *more_members) {
    xorpack *set;
    FILE *file = fopen("members", "w");
    for (int i = 0; i < MEMBERS; i++) fprintf(file, "%s\n", texts[i]);
    fputs(more_members, file);
    fclose(file);
    ck_assert_int_eq(
        run_xorpack("build members -q -o set --force --bits 4 --max-bad 400 --keys %s", rule), 0);
    ck_assert_int_eq(xorpack_open(&set, "set", NULL, NULL), XORPACK_OK);
    return set;
}

static bool ask_text(const xorpack *set, size_t i) {
    return xorpack_may_contain(set, texts[i], strlen(texts[i]));
}

/* Checks what a batch left in `answers` and `valid`, and spoils them for the next. */
static void check_batch(const xorpack *set, size_t found) {
    for (size_t i = 0; i < ASKED; i++) {
        if (answers[i] != ask_text(set, i) ||
            valid[i] != xorpack_key_valid(set, texts[i], strlen(texts[i])))
            ck_abort_msg("'%s'", texts[i]);
        found -= answers[i];
        answers[i] = !answers[i];
        valid[i] = !valid[i];
    }
    ck_assert_uint_eq(found, 0);
}

static void write_member(char *text, const char *rule, int number) {
    if (!strcmp(rule, "ip"))
        sprintf(text, number % 2 ? "10.%d.0.%d" : "2001:%d::%d", number % 99, number / 99);
    else if (!strcmp(rule, "domain"))
        sprintf(text, number % 2 ? "h%d.z%d.example" : "H%d.z%d.", number / 99, number % 99);
    else sprintf(text, "%032d", number);
}

START_TEST(text_batches_tell_which_keys_are_valid) {
    static char joined[sizeof texts];
    const char *keys[ASKED], *rule = rules[_i];
    size_t lengths[ASKED];
    uint32_t offsets[ASKED + 1] = {0};
    uint64_t offsets64[ASKED + 1];
    for (int i = 0; i < ASKED; i++) {
        write_member(texts[i], rule, i);
        if (i >= MEMBERS && i % 7 == 0)
            sprintf(texts[i], "%s", (const char *[]){"", "*.z1", "10.0.0.0/8", "a b"}[i % 4]);
        keys[i] = texts[i];
        lengths[i] = strlen(texts[i]);
        memcpy(joined + offsets[i], texts[i], lengths[i]);
        offsets[i + 1] = offsets[i] + lengths[i];
    }
    /* Past 32 bits, from a base that is as far below the bytes. */
    for (int i = 0; i <= ASKED; i++) offsets64[i] = offsets[i] + power_of_two(32);
    const char *base = (const char *)((uintptr_t)joined - power_of_two(32));

    const char *wide = !strcmp(rule, "ip")       ? "10.7.0.0/16\n2001:8::/31\n"
                       : !strcmp(rule, "domain") ? "*.z7.example\n*.z8\n"
                                                 : "";
    for (int with_wide = 0; with_wide <= !!*wide; with_wide++) {
        xorpack *set = build(rule, with_wide ? wide : "");
        for (int i = 0; i < MEMBERS; i++) ck_assert(ask_text(set, i));
        for (int path = 0; path < cpu_paths(); path++) {
            cpu_path = path;
            check_batch(set, xorpack_ask_many(set, keys, lengths, ASKED, answers, valid));
            check_batch(set, xorpack_ask_packed(set, joined, offsets, ASKED, answers, valid));
            check_batch(set, xorpack_ask_packed64(set, base, offsets64, ASKED, answers, valid));
        }
        xorpack_close(set);
    }
}

START_TEST(numbers_answer_as_their_decimal_text) {
    const char *rule = (const char *[]){"text", "int", "hex", "serial", "domain"}[_i / 2];
    bool is_signed = _i % 2;
    uint64_t state = 1;
    int64_t numbers[ASKED] = {1234, 0, -1, INT64_MIN, INT64_MAX};
    for (int i = 0; i < ASKED; i++) {
        if (i > 4) numbers[i] = (int64_t)random_next(&state) >> i % 64;
        sprintf(texts[i], is_signed ? "%" PRId64 : "%" PRIu64, numbers[i]);
    }
    xorpack *set = build(rule, "");
    for (int i = 0; i < ASKED; i++)
        if (ask_text(set, i) != (is_signed ? xorpack_may_contain_i64(set, numbers[i])
                                           : xorpack_may_contain_u64(set, numbers[i])))
            ck_abort_msg("%s", texts[i]);
    check_batch(set, is_signed ? xorpack_ask_i64(set, numbers, ASKED, answers, valid)
                               : xorpack_ask_u64(set, (uint64_t *)numbers, ASKED, answers, valid));
    xorpack_close(set);
}

static uint8_t digests[ASKED * 128];

static void make_digests(size_t length) {
    uint64_t state = 2;
    for (size_t i = 0; i < ASKED * length; i++) {
        digests[i] = random_next(&state);
        sprintf(texts[i / length] + 2 * (i % length), "%02x", digests[i]);
    }
}

static const struct {
    const char *rule;
    size_t length;
} widths[] = {{"text", 20},  {"exact", 128}, {"hex", 32}, {"uuid", 16},
              {"serial", 9}, {"ip", 4},      {"ip", 16}};

START_TEST(digests_answer_as_their_text) {
    size_t length = widths[_i].length;
    make_digests(length);
    for (size_t i = 0; !strcmp(widths[_i].rule, "ip") && i < ASKED; i++)
        inet_ntop(length == 4 ? AF_INET : AF_INET6, digests + i * length, texts[i], ROOM);
    xorpack *set =
        build(widths[_i].rule, strcmp(widths[_i].rule, "ip") ? "" : "16.0.0.0/6\n2000::/5\n");
    for (size_t i = 0; i < ASKED; i++)
        if (xorpack_may_contain_digest(set, digests + i * length, length) != ask_text(set, i))
            ck_abort_msg("%s", texts[i]);
    check_batch(set, xorpack_ask_digests(set, digests, length, ASKED, answers, valid));
    for (length = 0; length <= 129; length += 129) {
        ck_assert_uint_eq(xorpack_ask_digests(set, digests, length, 2000, answers, valid), 0);
        ck_assert(!memchr(valid, true, 2000));
    }
    xorpack_close(set);
}

START_TEST(dashed_uuids_under_a_text_rule_match_as_digests) {
    make_digests(16);
    for (int i = 0; i < ASKED; i += 2) {
        char plain[33];
        memcpy(plain, texts[i], sizeof plain);
        sprintf(texts[i], "%.8s-%.4s-%.4s-%.4s-%s", plain, plain + 8, plain + 12, plain + 16,
                plain + 20);
    }
    xorpack *set = build(rules[_i], "");
    size_t found = xorpack_ask_digests(set, digests, 16, ASKED, answers, NULL);
    ck_assert_uint_lt(found, MEMBERS + (ASKED - MEMBERS) / 6);
    for (size_t i = 0; i < ASKED; i++) {
        if (answers[i] != xorpack_may_contain_digest(set, digests + 16 * i, 16) ||
            (i < MEMBERS && !answers[i]))
            ck_abort_msg("%s", texts[i]);
        found -= answers[i];
    }
    ck_assert_uint_eq(found, 0);
    xorpack_close(set);
}

START_TEST(rules_have_the_names_that_the_command_takes) {
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        ck_assert_str_eq(xorpack_key_type_name(i + 1), rules[i]);
    ck_assert_ptr_null(xorpack_key_type_name(COUNT_OF(rules) + 1));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, text_batches_tell_which_keys_are_valid, 0, COUNT_OF(rules));
    tcase_add_loop_test(tests, numbers_answer_as_their_decimal_text, 0, 10);
    tcase_add_loop_test(tests, digests_answer_as_their_text, 0, COUNT_OF(widths));
    tcase_add_loop_test(tests, dashed_uuids_under_a_text_rule_match_as_digests, 0, 3);
    tcase_add_test(tests, rules_have_the_names_that_the_command_takes);
}
