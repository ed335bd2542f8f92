/* Every call and option of xorpack.h but the live handle's. */
#include "formats/query/set.h"
#include "tests/support/support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The counts are no multiple of any batch or vector. */
enum { MEMBERS = 701, ASKED = 2311, LONGEST = 1100 };

/* Between them these take each single-query and batch kernel. */
static const struct sample {
    const char *options, *format;
} samples[] = {
    {"", "user%d@example.com"},
    {"--seed 5", "%d"},
    {"--bits 12", "%040X"},
    {"--bits 5 --universe asked", "%d"},
    {"--keys nocase", "User%d@Example.com"},
    {"--keys nocase --bits 7", "%d"},
    {"--keys exact --bits 16", "%d"},
    {"--keys hex", "%04d"},
    {"--keys hex --bits 32", "%064x"},
    {"--keys uuid", "%08x-0000-4000-A000-00000000000f"},
    {"--keys int", "%d"},
    {"--keys int --bits 11 --seed 9", "%d"},
    {"--keys int --bits 4 --universe asked", "%d"},
    {"--keys domain", "host%d.example.com"},
    {"--keys ip", "2001:db8::%x"},
    {"--keys serial", "00:%x"},
};

static char texts[ASKED][150];
static const char *keys[ASKED];
static size_t lengths[ASKED];
static xorpack_error error = {.size = sizeof error};

static void write_keys(const char *path, int count) {
    FILE *file = fopen(path, "w");
    for (int i = 0; i < count; i++) fprintf(file, "%s\n", keys[i]);
    ck_assert_int_eq(fclose(file), 0);
}

/* Leaves the files "bundle" and "image". */
static void build(struct sample sample) {
    for (int i = 0; i < ASKED; i++)
        keys[i] = texts[i], lengths[i] = (size_t)sprintf(texts[i], sample.format, i);
    write_keys("members", MEMBERS);
    write_keys("asked", ASKED);
    ck_assert_int_eq(run_xorpack("build members -q -o bundle --force %s", sample.options), 0);
    ck_assert_int_eq(run_xorpack("unpack bundle -q -o image --force"), 0);
}

static xorpack *open_with(const char *path, xorpack_options options) {
    xorpack *set;
    options.size = sizeof options;
    ck_assert_msg(!xorpack_open(&set, path, &options, &error), "%s", error.message);
    return set;
}

static xorpack *open_plainly(const char *path) { return open_with(path, (xorpack_options){0}); }

static xorpack_status status_with(const char *path, xorpack_options options) {
    xorpack *set;
    options.size = sizeof options;
    xorpack_status status = xorpack_open(&set, path, &options, &error);
    xorpack_close(set);
    return status;
}

static xorpack_info describe(const char *path) {
    xorpack_info info = {.size = sizeof info};
    xorpack *set = open_plainly(path);
    xorpack_describe(set, &info);
    xorpack_close(set);
    return info;
}

static void check_and_close(xorpack *set) {
    bool answers[ASKED];
    ck_assert_uint_eq(xorpack_may_contain_many(set, keys, lengths, MEMBERS, answers), MEMBERS);
    ck_assert_uint_lt(xorpack_may_contain_many(set, keys, lengths, ASKED, answers), MEMBERS + 200);
    xorpack_close(set);
}

/* The end of `size` usable bytes, where a forbidden page starts. Another lies before them. */
static char *guarded_end(size_t size) {
    size_t page = (size_t)getpagesize();
    size = round_up(size, page);
    char *start = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(start + page, size, PROT_READ | PROT_WRITE), 0);
    return start + page + size;
}

static void *at_guard(const void *bytes, size_t size) {
    return memcpy(guarded_end(size + 1) - size, bytes, size);
}

static void check_texts(const xorpack *set, const bool *expected) {
    static char joined[sizeof texts];
    uint32_t offsets[ASKED + 1] = {3};
    for (size_t i = 0; i < ASKED; i++) {
        memcpy(joined + offsets[i], keys[i], lengths[i]);
        offsets[i + 1] = offsets[i] + (uint32_t)lengths[i];
        if (xorpack_may_contain(set, keys[i], lengths[i]) != expected[i])
            ck_abort_msg("single query of %s", keys[i]);
    }
    const size_t counts[] = {0, 1, 7, 63, 64, 65, 256, 513, 1024, 1025, ASKED};
    for (const size_t *count = counts; count < counts + COUNT_OF(counts); count++) {
        size_t first = ASKED - *count, found = 0;
        for (size_t i = first; i < ASKED; i++) found += expected[i];
        bool *answers = (bool *)guarded_end(ASKED) - *count;
        ck_assert(found ==
                  xorpack_may_contain_many(set, at_guard(keys + first, *count * sizeof *keys),
                                           at_guard(lengths + first, *count * sizeof *lengths),
                                           *count, answers));
        ck_assert(!memcmp(answers, expected + first, *count));
        memset(answers, true, *count);
        ck_assert(found == xorpack_may_contain_packed(set, at_guard(joined, offsets[ASKED]),
                                                      offsets + first, *count, answers));
        ck_assert(!memcmp(answers, expected + first, *count));
    }
}

START_TEST(single_batch_and_packed_agree_on_every_cpu_path) {
    build(samples[_i]);
    for (size_t i = MEMBERS; i < ASKED; i += 5) lengths[i] = i % 3; /* many rules reject these */
    bool expected[ASKED];
    for (int path = 0; path < cpu_paths(); path++) {
        cpu_path = path;
        xorpack *set = open_plainly(path % 2 ? "image" : "bundle");
        if (!path) xorpack_may_contain_many(set, keys, lengths, ASKED, expected);
        ck_assert(!memchr(expected, false, MEMBERS) && memchr(expected, false, ASKED));
        check_texts(set, expected);
        xorpack_close(set);
    }
}

/* Digests and words of any length and case, with or without something to trim at either end. */
static size_t awkward_key(char *key, uint64_t *state) {
    static const char *const ends[] = {
        "", "", "", "", " ", "\t", "\xc2\xa0", "\xef\xbb\xbf", "\xc3\xa0", "z"};
    static const char *const alphabets[] = {"09af", "09afAF", "09afgz.", "09afgzAZ."};
    const char *alphabet = alphabets[random_below(state, COUNT_OF(alphabets))];
    char *at = stpcpy(key, ends[random_below(state, COUNT_OF(ends))]);
    for (uint64_t left = 1 + random_below(state, random_below(state, 2) ? 40 : 140); left--;)
        *at++ = alphabet[random_below(state, strlen(alphabet))];
    return (size_t)(stpcpy(at, ends[random_below(state, COUNT_OF(ends))]) - key);
}

/* The general path defines the rule. The builder, batches and single queries cut it short. */
START_TEST(no_short_cut_changes_a_hash) {
    static const char *const options[] = {"", "--seed 3", "--keys nocase", "--keys exact"};
    uint64_t state = 5;
    for (int i = 0; i < ASKED; i++) keys[i] = texts[i], lengths[i] = awkward_key(texts[i], &state);
    write_keys("members", ASKED);
    ck_assert_int_eq(run_xorpack("build members --format lines -q -o bundle %s", options[_i]), 0);
    for (int path = 0; path < cpu_paths(); path++) {
        cpu_path = path;
        xorpack *set = open_plainly("bundle");
        bool answers[ASKED];
        ck_assert_uint_eq(xorpack_may_contain_many(set, keys, lengths, ASKED, answers), ASKED);
        for (size_t i = 0; i < ASKED; i++)
            if (!set_ask_any_text(set, keys[i], lengths[i]) ||
                !xorpack_may_contain(set, keys[i], lengths[i]))
                ck_abort_msg("'%s' is missed", keys[i]);
        xorpack_close(set);
    }
}

START_TEST(number_answers_as_its_decimal_text) {
    build(samples[_i]);
    uint64_t numbers[ASKED] = {UINT64_MAX}, state = 1;
    for (size_t i = 1; i < ASKED; i++) numbers[i] = i % 2 ? i : random_next(&state) >> i % 64;
    for (int path = 0; path < cpu_paths(); path++) {
        cpu_path = path;
        xorpack *set = open_plainly("image");
        bool answers[ASKED];
        size_t found =
            xorpack_may_contain_many_u64(set, at_guard(numbers, sizeof numbers), ASKED, answers);
        ck_assert(strcmp(samples[_i].format, "%d") != 0 || found > MEMBERS / 2);
        for (size_t i = 0; i < ASKED; found -= answers[i++]) {
            char text[21];
            size_t length = (size_t)sprintf(text, "%" PRIu64, numbers[i]);
            if (answers[i] != xorpack_may_contain(set, text, length) ||
                answers[i] != xorpack_may_contain_u64(set, numbers[i]))
                ck_abort_msg("%s on path %d", text, path);
        }
        ck_assert_uint_eq(found, 0);
        xorpack_close(set);
    }
}

START_TEST(no_read_outside_a_key) {
    build(samples[_i]);
    char *end = guarded_end(LONGEST), *start = end - getpagesize();
    for (int path = 0; path < cpu_paths(); path++) {
        cpu_path = path;
        xorpack *set = open_plainly("image");
        for (const char *filler = "0Az {-\xc2\xbf"; *filler; filler++) {
            memset(start, *filler, (size_t)(end - start));
            for (size_t length = 0; length <= LONGEST; length += length < 270 ? 1 : 83) {
                const char *both[] = {start, end - length};
                bool answers[2];
                xorpack_may_contain_many(set, both, (size_t[]){length, length}, 2, answers);
                for (int i = 0; i < 2; i++)
                    if (xorpack_may_contain(set, both[i], length) != answers[!i] ||
                        xorpack_key_valid(set, both[i], length) < answers[i] ||
                        xorpack_may_contain_digest(set, both[i], length) !=
                            xorpack_may_contain_digest(set, both[!i], length))
                        ck_abort_msg("%zu of '%c' on path %d", length, *filler, path);
            }
        }
        ck_assert(!xorpack_may_contain(set, NULL, 0) && !xorpack_key_valid(set, NULL, 0));
        xorpack_close(set);
    }
}

START_TEST(digest_answers_as_its_hex_or_dashed_text) {
    const char *options[] = {"--keys text", "--keys nocase", "--keys exact", "--keys hex",
                             "--keys uuid"};
    build((struct sample){options[_i], "ab%030x"});
    xorpack *set = open_plainly("bundle");
    uint8_t digest[129] = {0xab};
    for (size_t i = 0; i < ASKED; i++) {
        digest[14] = (uint8_t)(i >> 8), digest[15] = (uint8_t)i;
        bool answer = xorpack_may_contain_digest(set, digest, 16);
        char dashed[37];
        sprintf(dashed, "ab000000-0000-0000-0000-%012zx", i);
        bool as_text = xorpack_may_contain(set, keys[i], 32) ||
                       (_i < 3 && xorpack_may_contain(set, dashed, 36));
        ck_assert(answer == as_text && (answer || i >= MEMBERS));
        ck_assert(!xorpack_may_contain_digest(set, digest, sizeof digest));
    }
    xorpack_close(set);
}

/* With 4 bits, one in 16 would match if a rejected key were looked up all the same. */
START_TEST(rejected_key_never_matches_by_chance) {
    build((struct sample){"--keys hex --bits 4", "%08x"});
    xorpack *set = open_plainly("bundle");
    ck_assert(xorpack_key_valid(set, keys[ASKED - 1], 8));
    for (uint32_t i = 0; i < ASKED; i++) {
        keys[i] += 2, lengths[i] = 6;
        ck_assert(!xorpack_key_valid(set, keys[i], 6) && !xorpack_may_contain_digest(set, &i, 3));
    }
    check_texts(set, (bool[ASKED]){0});
    xorpack_close(set);
}

START_TEST(empty_set_matches_nothing) {
    build((struct sample){"", "%d"});
    ck_assert_int_eq(run_xorpack("build /dev/null -q --force -o empty --bits 4"), 0);
    xorpack *set = open_plainly("empty");
    check_texts(set, (bool[ASKED]){0});
    xorpack_close(set);
}

START_TEST(buffer_at_any_alignment) {
    build(samples[2]);
    size_t size;
    uint8_t *bytes = read_file(_i ? "image" : "bundle", &size);
    char *end = guarded_end(size + 64);
    for (size_t shift = 0; shift < 64; shift++) {
        xorpack *set;
        void *buffer = memcpy(end - size - shift, bytes, size);
        ck_assert_int_eq(xorpack_open_buffer(&set, buffer, size, NULL, NULL), XORPACK_OK);
        check_and_close(set);
    }
    free(bytes);
}

START_TEST(buffer_is_free_unless_an_image_is_used_in_place) {
    build(samples[0]);
    bool bundle = _i == 0, copy = _i == 1, answers[MEMBERS];
    size_t size;
    uint8_t *bytes = read_file(bundle ? "bundle" : "image", &size);
    xorpack *set;
    xorpack_options options = {sizeof options, .copy = copy};
    ck_assert_int_eq(xorpack_open_buffer(&set, bytes, size, &options, NULL), XORPACK_OK);
    memset(bytes, 0, size);
    size_t found = xorpack_may_contain_many(set, keys, lengths, MEMBERS, answers);
    ck_assert((found == MEMBERS) == (bundle || copy));
    xorpack_close(set);
    free(bytes);
}

START_TEST(copied_image_survives_its_file_being_emptied) {
    build(samples[0]);
    size_t size;
    uint8_t *bytes = read_file("image", &size);
    write_file("writable", bytes, size);
    xorpack *set = open_with("writable", (xorpack_options){.copy = true});
    ck_assert_int_eq(truncate("writable", 0), 0);
    check_and_close(set);
    free(bytes);
}

START_TEST(trust_skips_only_the_tables_of_an_image) {
    build(samples[0]);
    bool bundle = _i == 0, in_index = _i == 1;
    size_t size;
    uint8_t *bytes = read_file(bundle ? "bundle" : "image", &size);
    bytes[in_index ? size - 20 : 100] ^= 1;
    write_file("flipped", bytes, size);
    ck_assert_int_eq(status_with("flipped", (xorpack_options){0}), XORPACK_ERROR_DAMAGED);
    ck_assert_int_eq(status_with("flipped", (xorpack_options){.trust_tables = true}),
                     bundle || in_index ? XORPACK_ERROR_DAMAGED : XORPACK_OK);
    free(bytes);
}

START_TEST(memory_ceiling_is_exact) {
    build(samples[0]);
    const char *path = _i ? "image" : "bundle";
    uint64_t memory = describe(path).memory;
    ck_assert_int_eq(status_with(path, (xorpack_options){.max_memory = memory - 1}),
                     XORPACK_ERROR_LIMIT);
    check_and_close(open_with(path, (xorpack_options){.max_memory = memory}));
}

START_TEST(unexpected_key_rule) {
    build(samples[0]);
    check_and_close(open_with("bundle", (xorpack_options){.key_type = XORPACK_KEYS_TEXT}));
    ck_assert_int_eq(status_with("bundle", (xorpack_options){.key_type = XORPACK_KEYS_INT}),
                     XORPACK_ERROR_KEY_TYPE);
    ck_assert_str_eq(error.message, "bundle has text keys, where int keys are expected");
    ck_assert_int_eq(status_with("bundle", (xorpack_options){.key_type = XORPACK_KEYS_SERIAL + 1}),
                     XORPACK_ERROR_ARGUMENT);
}

START_TEST(description_is_the_same_for_bundle_and_image) {
    build((struct sample){"--keys hex --bits 10 --seed 3 --layout fuse", "%040x"});
    xorpack_info info = describe(_i ? "image" : "bundle"), other = describe("bundle");
    ck_assert(info.keys == MEMBERS && info.shards == 1 && info.seed == 3 && info.bits == 10);
    ck_assert(info.layers == 1 && info.format_version == 1 && info.digest_length == 20);
    ck_assert(info.key_type == XORPACK_KEYS_HEX && info.memory > MEMBERS * 10 / 8);
    ck_assert_double_eq_tol(info.false_positive_rate, 1. / 1024, 1e-12);
    ck_assert_str_eq(info.key_type_name, "hex");
    ck_assert_str_eq(info.layout, "fuse");
    ck_assert_str_eq(info.content_id, other.content_id);
    ck_assert_uint_eq(strspn(info.content_id, "0123456789abcdef"), 32);
}

START_TEST(structs_of_other_versions) {
    build(samples[0]);
    struct {
        xorpack_options known;
        uint64_t later;
    } newer = {.known.size = sizeof newer, .later = 1};
    xorpack *set;
    ck_assert_int_eq(xorpack_open(&set, "image", &newer.known, NULL), XORPACK_ERROR_ARGUMENT);
    ck_assert_int_eq(xorpack_open(&set, "image", &(xorpack_options){0}, NULL),
                     XORPACK_ERROR_ARGUMENT);
    newer.later = 0;
    ck_assert_int_eq(xorpack_open(&set, "image", &newer.known, NULL), XORPACK_OK);

    const size_t first_size = offsetof(xorpack_options, live_flags);
    xorpack_options first = {.size = first_size, .key_type = XORPACK_KEYS_UUID};
    xorpack *refused;
    ck_assert_int_eq(xorpack_open(&refused, "bundle", at_guard(&first, first_size), NULL),
                     XORPACK_ERROR_KEY_TYPE);
    ck_assert_int_eq(status_with("bundle", (xorpack_options){.live_flags = 4}),
                     XORPACK_ERROR_ARGUMENT);
    xorpack_info older = {.size = offsetof(xorpack_info, shards), .shards = 99};
    xorpack_describe(set, &older);
    ck_assert(older.keys == MEMBERS && older.shards == 99);
    ck_assert_uint_eq(older.size, offsetof(xorpack_info, shards));
    xorpack_close(set);
}

START_TEST(failure_leaves_no_handle_and_success_no_error) {
    xorpack *set = (xorpack *)&error;
    ck_assert_int_eq(xorpack_open(&set, "missing\n", NULL, &error), XORPACK_ERROR_NOT_FOUND);
    ck_assert_ptr_null(set);
    ck_assert_ptr_nonnull(strstr(error.message, "missing\\x0a"));
    ck_assert_int_eq(xorpack_open(&set, "missing", NULL, NULL), XORPACK_ERROR_NOT_FOUND);
    ck_assert_int_eq(xorpack_open(&set, NULL, NULL, NULL), XORPACK_ERROR_ARGUMENT);
    ck_assert_int_eq(xorpack_open(NULL, "image", NULL, NULL), XORPACK_ERROR_ARGUMENT);
    ck_assert_int_eq(xorpack_open_buffer(&set, NULL, 1, NULL, NULL), XORPACK_ERROR_ARGUMENT);
    ck_assert_int_eq(xorpack_open_buffer(&set, NULL, 0, NULL, NULL), XORPACK_ERROR_FOREIGN);
    build(samples[0]);
    xorpack_close(open_plainly("image"));
    ck_assert(error.status == XORPACK_OK && !error.message[0]);
}

START_TEST(no_descriptor_is_kept) {
    build(samples[0]);
    int lowest_free = dup(0);
    close(lowest_free);
    xorpack *bundle = open_plainly("bundle"), *image = open_plainly("image");
    ck_assert_int_eq(status_with("members", (xorpack_options){0}), XORPACK_ERROR_FOREIGN);
    ck_assert_int_eq(dup(0), lowest_free);
    check_and_close(bundle), check_and_close(image);
}

START_TEST(every_status_has_its_own_name) {
    for (xorpack_status a = XORPACK_OK; a <= XORPACK_ERROR_LIMIT + 1; a++)
        for (xorpack_status b = XORPACK_OK; b < a; b++)
            ck_assert_str_ne(xorpack_status_name(a), xorpack_status_name(b));
    ck_assert_str_eq(xorpack_status_name(-1), "unknown status");
    ck_assert_str_eq(xorpack_version(), XORPACK_VERSION);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, no_short_cut_changes_a_hash, 0, 4);
    const int all = COUNT_OF(samples);
    tcase_add_loop_test(tests, single_batch_and_packed_agree_on_every_cpu_path, 0, all);
    tcase_add_loop_test(tests, number_answers_as_its_decimal_text, 0, all);
    tcase_add_loop_test(tests, no_read_outside_a_key, 0, all);
    tcase_add_loop_test(tests, digest_answers_as_its_hex_or_dashed_text, 0, 5);
    tcase_add_test(tests, rejected_key_never_matches_by_chance);
    tcase_add_test(tests, empty_set_matches_nothing);
    tcase_add_loop_test(tests, buffer_at_any_alignment, 0, 2);
    tcase_add_loop_test(tests, buffer_is_free_unless_an_image_is_used_in_place, 0, 3);
    tcase_add_test(tests, copied_image_survives_its_file_being_emptied);
    tcase_add_loop_test(tests, trust_skips_only_the_tables_of_an_image, 0, 3);
    tcase_add_loop_test(tests, memory_ceiling_is_exact, 0, 2);
    tcase_add_test(tests, unexpected_key_rule);
    tcase_add_loop_test(tests, description_is_the_same_for_bundle_and_image, 0, 2);
    tcase_add_test(tests, structs_of_other_versions);
    tcase_add_test(tests, failure_leaves_no_handle_and_success_no_error);
    tcase_add_test(tests, no_descriptor_is_kept);
    tcase_add_test(tests, every_status_has_its_own_name);
}
