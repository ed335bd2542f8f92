/* Stored hashes, probes and the allow table, against a list that is searched entry by entry.
 * tests/cli/test_covering.py does the same through real files. */
#include "formats/bundle/allowed.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_ENTRIES = 12, MOST_HASHES = MOST_ENTRIES * 140000, ASKED = 200 };

static struct key_rule rule_for(int test) {
    return (struct key_rule){test ? XORPACK_KEYS_IP : XORPACK_KEYS_DOMAIN, 0, 7};
}

/* Few labels, some of which end or sort next to others, so that names are often related. */
static struct cover some_name(uint64_t *state, bool wide) {
    static const char *const labels[] = {"a", "b", "ab", "a-b", "-", "_"};
    char text[64], *at = stpcpy(text, wide ? "*." : "");
    for (uint64_t left = 1 + random_below(state, 4); left; left--)
        at += sprintf(at, "%s.", labels[random_below(state, COUNT_OF(labels))]);
    struct key_rule rule = rule_for(0);
    struct cover cover;
    if (cover_parse(&rule, text_of(text), &cover)) ck_abort_msg("%s", text);
    return cover;
}

/* At any distance from the places where the space or a family ends. Far distances are rare, since
 * their ranges take long to store. */
static ip_address some_address(uint64_t *state, uint64_t place) {
    const ip_address places[] = {0,
                                 FIRST_IPV4,
                                 FIRST_IPV4 + 0x0a000000,
                                 FIRST_IPV4 + UINT32_MAX,
                                 (ip_address)0x20010db8 << 96,
                                 ~(ip_address)0};
    ip_address noise = (ip_address)random_next(state) << 64 | random_next(state);
    ip_address distance =
        noise & host_mask(128 - random_below(state, random_below(state, 8) ? 20 : 120));
    place %= COUNT_OF(places);
    bool down = place == COUNT_OF(places) - 1 || (place && random_below(state, 2));
    return down ? places[place] - distance : places[place] + distance;
}

static struct cover some_entry(const struct key_rule *rule, uint64_t *state, bool wide) {
    if (rule->type == XORPACK_KEYS_DOMAIN) return some_name(state, wide);
    uint64_t place = random_next(state);
    ip_address one = some_address(state, place), other = wide ? some_address(state, place) : one;
    return (struct cover){.type = rule->type,
                          .range = {one < other ? one : other, one < other ? other : one}};
}

/* Under ip, half lie on or just beside the end of an entry. */
static struct cover some_question(const struct key_rule *rule, uint64_t *state,
                                  const struct cover *entries, size_t count) {
    struct cover key = some_entry(rule, state, false);
    if (rule->type == XORPACK_KEYS_DOMAIN || random_below(state, 2)) return key;
    struct address_range range = entries[(random_next(state) >> 32) * count >> 32].range;
    key.range.first =
        (random_below(state, 2) ? range.first : range.last) + random_below(state, 3) - 1;
    key.range.last = key.range.first;
    return key;
}

static bool model_covers(const struct cover *entries, size_t count, const struct cover *key) {
    for (const struct cover *entry = entries; entry < entries + count; entry++) {
        if (key->type == XORPACK_KEYS_IP) {
            if (entry->range.first <= key->range.first && key->range.last <= entry->range.last)
                return true;
            continue;
        }
        int extra = key->name_length - entry->name_length;
        if (extra < 0 || memcmp(key->name + extra, entry->name, entry->name_length) != 0) continue;
        if (entry->wildcard ? !extra || key->name[extra - 1] == '.' : !extra && !key->wildcard)
            return true;
    }
    return false;
}

static size_t some_entries(const struct key_rule *rule, uint64_t *state, struct cover *entries) {
    size_t count = 0;
    do entries[count++] = some_entry(rule, state, random_below(state, 2));
    while (count < MOST_ENTRIES && random_below(state, 8));
    return count;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

START_TEST(probes_meet_stored_hashes_exactly_where_a_key_is_covered) {
    static uint64_t stored[MOST_HASHES];
    const struct key_rule rule = rule_for(_i);
    uint64_t state = 1, covered = 0, rounds = 200;
    for (uint64_t round = 0; round < rounds; round++) {
        struct cover entries[MOST_ENTRIES];
        size_t count = some_entries(&rule, &state, entries), stored_count = 0;
        uint64_t depths = 0;
        for (size_t i = 0; i < count; i++) {
            struct cover_walk walk = cover_walk_start(&rule, &entries[i]);
            while (cover_walk_next(&walk, &stored[stored_count])) stored_count++;
            depths |= walk.depths;
        }
        ck_assert(cover_depths_valid(rule.type, depths));
        qsort(stored, stored_count, sizeof *stored, compare_numbers);
        for (int i = 0; i < ASKED; i++) {
            struct cover key = some_question(&rule, &state, entries, count);
            uint64_t probes[MAX_PROBES];
            size_t probe_count = cover_probes(&rule, depths, &key, probes);
            bool met = false;
            for (size_t at = 0; at < probe_count; at++)
                met |= bsearch(&probes[at], stored, stored_count, sizeof *stored,
                               compare_numbers) != NULL;
            if (met != model_covers(entries, count, &key) ||
                probe_count > cover_probe_count(rule.type, depths))
                ck_abort_msg("round %d, question %d", (int)round, i);
            covered += met;
        }
    }
    ck_assert(covered > rounds * ASKED / 20 && covered < rounds * ASKED * 9 / 10);
}

static const struct {
    const char *range;
    uint64_t hashes, depths;
} roundings[] = {
    {"10.0.0.1/32", 1, 0},        {"10.0.0.0/31", 2, 0},      {"10.0.0.0/24", 1, 1 << 2},
    {"10.0.0.0/21", 8, 1 << 2},   {"10.0.0.0/8", 256, 1},     {"10.0.0.255-10.0.2.16", 4, 3 << 2},
    {"2001:db8::/32", 1, 1 << 8}, {"2000::/3", 8192, 1 << 4}, {"::ffff:0:0/96", 65536, 1},
    {"::/0", 131072, 1 << 4 | 1},
};

START_TEST(ranges_round_to_the_lengths_that_the_format_names) {
    const struct key_rule rule = rule_for(1);
    struct cover cover;
    uint64_t count = 0;
    ck_assert_int_eq(cover_parse(&rule, text_of(roundings[_i].range), &cover), KEY_OK);
    struct cover_walk walk = cover_walk_start(&rule, &cover);
    for (uint64_t hash; cover_walk_next(&walk, &hash);) count++;
    ck_assert_uint_eq(count, roundings[_i].hashes);
    ck_assert_uint_eq(walk.depths, roundings[_i].depths);
}

static struct text table_of(const struct cover *entries, size_t count, bool backwards) {
    struct allowed_list list = {0};
    struct text table;
    xorpack_status status = XORPACK_OK;
    for (size_t i = 0; i < count; i++)
        status |= allowed_add(&list, &entries[backwards ? count - 1 - i : i], NULL);
    if (status || allowed_finish(&list, &table, NULL)) ck_abort();
    return table;
}

static bool same_bytes_and_free(struct text table, struct text other) {
    bool same = table.length == other.length && !memcmp(table.bytes, other.bytes, table.length);
    free((void *)other.bytes);
    return same;
}

START_TEST(allow_table_holds_what_its_entries_cover) {
    const struct key_rule rule = rule_for(_i);
    uint64_t state = 2;
    for (int round = 0; round < 1000; round++) {
        struct cover entries[MOST_ENTRIES + ASKED], read_back[MOST_ENTRIES];
        size_t count = some_entries(&rule, &state, entries), with_held = count;
        struct text table = table_of(entries, count, false);
        ck_assert(allowed_valid(rule.type, table) && !allowed_valid(XORPACK_KEYS_TEXT, table));
        size_t kept = allowed_count(rule.type, table);
        for (size_t i = 0; i < kept; i++) allowed_entry(rule.type, table, i, &read_back[i]);
        for (int i = 0; i < ASKED; i++) {
            /* A range may be held by two entries together, which the table has joined. */
            bool wide = i % 4 == 0;
            struct cover key = wide ? some_entry(&rule, &state, true)
                                    : some_question(&rule, &state, entries, count);
            bool expected =
                wide ? model_covers(read_back, kept, &key) : model_covers(entries, count, &key);
            if (allowed_holds(rule.type, table, &key) != expected)
                ck_abort_msg("round %d, question %d", round, i);
            if (expected) entries[with_held++] = key;
        }
        ck_assert(same_bytes_and_free(table, table_of(entries, with_held, true)));
        free((void *)table.bytes);
    }
}

START_TEST(allow_table_has_the_bytes_that_the_format_shows) {
    const struct key_rule rule = rule_for(0);
    const char *const names[] = {"x.b.com", "*.A.com", "under.a.com"};
    const char expected[] = "\2\0\0\0\x12\0\0\0\x1b\0\0\0moc.a.moc.b.x.$";
    struct cover entries[3];
    for (int i = 0; i < 3; i++) cover_parse(&rule, text_of(names[i]), &entries[i]);
    ck_assert(same_bytes_and_free((struct text){expected, sizeof expected - 1},
                                  table_of(entries, 3, false)));
}

/* Whatever passes for valid must be the table that its own entries give. */
START_TEST(damaged_allow_table_is_refused_or_is_another_table) {
    const struct key_rule rule = rule_for(_i);
    uint64_t state = 3, refused = 0, rounds = 20000;
    for (uint64_t round = 0; round < rounds; round++) {
        struct cover entries[MOST_ENTRIES];
        struct text table = table_of(entries, some_entries(&rule, &state, entries), false);
        size_t length = round % 4 ? table.length : 1 + random_below(&state, table.length);
        char *bytes = realloc((void *)table.bytes, length);
        uint64_t noise = random_next(&state);
        bytes[random_below(&state, length)] =
            (char)(noise % 2 ? ".$a\0\1\xff"[noise / 2 % 6] : (char)(noise >> 8));
        table = (struct text){bytes, length};
        if (allowed_valid(rule.type, table)) {
            size_t count = allowed_count(rule.type, table);
            for (size_t i = 0; i < count; i++) allowed_entry(rule.type, table, i, &entries[i]);
            if (!same_bytes_and_free(table, table_of(entries, count, true)))
                ck_abort_msg("round %d", (int)round);
        } else {
            refused++;
        }
        free(bytes);
    }
    ck_assert_uint_gt(refused, rounds / 4);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, probes_meet_stored_hashes_exactly_where_a_key_is_covered, 0, 2);
    tcase_add_loop_test(tests, ranges_round_to_the_lengths_that_the_format_names, 0,
                        COUNT_OF(roundings));
    tcase_add_loop_test(tests, allow_table_holds_what_its_entries_cover, 0, 2);
    tcase_add_test(tests, allow_table_has_the_bytes_that_the_format_shows);
    tcase_add_loop_test(tests, damaged_allow_table_is_refused_or_is_another_table, 0, 2);
}
