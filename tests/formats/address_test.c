/* The address parsers, against the C library's. */
#include "formats/keys/address.h"
#include "tests/support/support.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

/* The text is copied to a block of its exact size, so that ASan sees any read past it. */
static bool parse(const char *text, ip_address *address) {
    size_t length = strlen(text);
    char *copy = malloc(length ? length : 1);
    for (size_t i = 0; i < length; i++) copy[i] = text[i];
    bool parsed = address_parse((struct text){copy, length}, address);
    free(copy);
    return parsed;
}

static bool parse_with_libc(const char *text, ip_address *address) {
    uint8_t bytes[16] = {[10] = 0xff, 0xff};
    bool parsed = inet_pton(AF_INET, text, bytes + 12) || inet_pton(AF_INET6, text, bytes);
    *address = 0;
    for (int i = 0; i < 16; i++) *address = *address << 8 | bytes[i];
    return parsed;
}

static void write_address(uint64_t *state, char *text) {
    uint8_t bytes[16];
    for (int i = 0; i < 16; i += 2) {
        uint64_t group =
            random_below(state, 3) ? (uint16_t)random_next(state) >> random_below(state, 16) : 0;
        bytes[i] = group >> 8;
        bytes[i + 1] = group;
    }
    uint64_t style = random_below(state, 4);
    inet_ntop(style ? AF_INET6 : AF_INET, bytes, text, 64);
    if (style == 1)
        for (int i = 0; i < 16; i += 2)
            text += sprintf(text, i ? ":%02X%02X" : "%02X%02X", bytes[i], bytes[i + 1]);
    if (style == 2) inet_ntop(AF_INET, bytes, strrchr(text, ':') + 1, 16);
}

static void mutate(uint64_t *state, char *text) {
    static const char bytes[] = "::..00125699afFgG/;-+ \x01\x10\x1a\x80\xb0\xff";
    size_t length = strlen(text), at = random_below(state, length + 1);
    uint64_t how = random_below(state, 4);
    if (how == 0) text[at] = 0;
    if (how == 1 && at < length) memmove(text + at, text + at + 1, length - at);
    if (how == 2) memmove(text + at + 1, text + at, length - at + 1);
    if (how == 2 || (how == 3 && at < length))
        text[at] = bytes[random_below(state, sizeof bytes - 1)];
}

/* The C library refuses the padding of a dotted address, so this takes it off groups of up to three
 * digits. */
static void unpad(char *text) {
    char *group = strrchr(text, ':') ? strrchr(text, ':') + 1 : text;
    for (bool dotted = strchr(group, '.'); dotted; group = strchr(group, '.') + 1) {
        size_t digits = strspn(group, "0123456789");
        for (; digits > 1 && digits <= 3 && *group == '0'; digits--)
            memmove(group, group + 1, strlen(group));
        if (!strchr(group, '.')) break;
    }
}

START_TEST(agrees_with_inet_pton_on_addresses_and_near_misses) {
    uint64_t state = 13, taken = 0;
    enum { TRIES = 600000 };
    for (int i = 0; i < TRIES; i++) {
        char text[80], plain[80];
        ip_address ours, theirs;
        cpu_path = i / 4 % cpu_paths();
        write_address(&state, text);
        for (int changes = i % 4; changes; changes--) mutate(&state, text);
        unpad(memcpy(plain, text, sizeof plain));
        bool parsed = parse(text, &ours);
        if (parsed != parse_with_libc(plain, &theirs) || (parsed && ours != theirs))
            ck_abort_msg("'%s'", text);
        taken += parsed;
    }
    ck_assert(taken > TRIES / 4 && taken < TRIES * 3 / 4);
}

static const struct {
    const char *text, *first, *last; /* no `first` if it is rejected */
} ranges[] = {
    {"192.000.002.010", "192.0.2.10", "192.0.2.10"},
    {"[2001:DB8::1]", "2001:db8::1", "2001:db8::1"},
    {"::ffff:192.0.2.1", "192.0.2.1", "192.0.2.1"},
    {"192.0.2.1/32", "192.0.2.1", "192.0.2.1"},
    {"192.0.2.77/26", "192.0.2.64", "192.0.2.127"},
    {"::ffff:192.0.2.0/120", "192.0.2.0", "192.0.2.255"},
    {"0.0.0.0/0", "0.0.0.0", "255.255.255.255"},
    {"::/0", "::", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"},
    {"2001:db8:8::/45", "2001:db8:8::", "2001:db8:f:ffff:ffff:ffff:ffff:ffff"},
    {"10.0.0.9 - 10.0.1.2", "10.0.0.9", "10.0.1.2"},
    {"::1-::2", "::1", "::2"},
    {.text = "[10.0.0.1]"},
    {.text = "10.0.0.0/33"},
    {.text = "::/129"},
    {.text = "10.0.0.0/"},
    {.text = "10.0.0.0/+8"},
    {.text = "10.0.0.0/-0"},
    {.text = "10.0.0.0/8/8"},
    {.text = "10.0.0.0/255.0.0.0"},
    {.text = "/8"},
    {.text = "10.0.0.2-10.0.0.1"},
    {.text = "10.0.0.1-9"},
    {.text = "10.0.0.1-2001:db8::"},
    {.text = "-"},
};

START_TEST(ranges_have_their_ends) {
    struct address_range range, expected;
    enum key_verdict verdict = address_range_parse(text_of(ranges[_i].text), &range);
    if (!ranges[_i].first) {
        ck_assert_int_eq(verdict, KEY_MALFORMED);
        return;
    }
    ck_assert(parse_with_libc(ranges[_i].first, &expected.first) &&
              parse_with_libc(ranges[_i].last, &expected.last));
    ck_assert_int_eq(verdict, expected.first == expected.last ? KEY_OK : KEY_WIDE);
    ck_assert(range.first == expected.first && range.last == expected.last);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, agrees_with_inet_pton_on_addresses_and_near_misses);
    tcase_add_loop_test(tests, ranges_have_their_ends, 0, COUNT_OF(ranges));
}
