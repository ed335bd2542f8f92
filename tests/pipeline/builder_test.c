/* libxorpack-build through its public header, against what the command writes. */
#include "pipeline/build/xorpack_build.h"
#include "tests/pipeline/packed_keys.h"
#include "tests/support/support.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static _Thread_local xorpack_error error;
#define OK(call) ck_assert_msg(!(call), "%s", error.message)

static void write_lines(const char *path, struct packed keys) {
    FILE *file = fopen(path, "w");
    for (size_t i = 0; i < keys.count; i++)
        fprintf(file, "%.*s\n", (int)(keys.offsets[i + 1] - keys.offsets[i]),
                keys.bytes + keys.offsets[i]);
    fclose(file);
}

static bool same_bytes(const char *a, const char *b) {
    size_t a_size, b_size;
    uint8_t *a_bytes = read_file(a, &a_size), *b_bytes = read_file(b, &b_size);
    bool same = a_size == b_size && !memcmp(a_bytes, b_bytes, a_size);
    free(a_bytes);
    free(b_bytes);
    return same;
}

static xorpack_status add(xorpack_builder *builder, xorpack_list list, struct packed keys) {
    return xorpack_builder_add_packed(builder, list, keys.bytes, keys.offsets, keys.count, &error);
}

START_TEST(it_gives_the_commands_bytes) {
    const char *layout = (const char *[]){"xor", "fuse", "ribbon"}[_i];
    struct packed members = packed_hosts(0, 90000), excluded = packed_hosts(89990, 90100),
                  universe = packed_hosts(50000, 200000);
    write_lines("members", members);
    write_lines("excluded", excluded);
    write_lines("universe", universe);
    ck_assert_int_eq(
        run_xorpack(
            "build members --exclude excluded --universe universe --layout %s --seed 7 --bits 9 "
            "-o command --save-hashes command.hashes -q",
            layout),
        0);

    xorpack_build_options options = {.size = sizeof options,
                                     .layout = layout,
                                     .seed = 7,
                                     .bits = 9,
                                     .save_hashes = "library.hashes"};
    xorpack_build_summary summary = {.size = sizeof summary};
    xorpack_builder *builder;
    OK(xorpack_builder_create(&builder, "library", &options, &error));
    OK(add(builder, XORPACK_UNIVERSE, universe));
    OK(add(builder, XORPACK_EXCLUDED, excluded));
    for (size_t first = 0; first < members.count; first += 900) /* in pieces, each twice */
        for (int twice = 0; twice < 2; twice++)
            OK(add(builder, XORPACK_MEMBERS,
                   (struct packed){members.bytes, members.offsets + first, 900}));
    OK(xorpack_builder_finish(builder, &summary, &error));
    ck_assert_int_eq(xorpack_builder_finish(builder, NULL, NULL), XORPACK_ERROR_ARGUMENT);
    xorpack_builder_free(builder);

    ck_assert(same_bytes("library", "command") && same_bytes("library.hashes", "command.hashes"));
    ck_assert_uint_eq(summary.keys, 89990);
    ck_assert_uint_eq(summary.keys_read, 180000);
    ck_assert_uint_eq(summary.duplicates, 90000);
    ck_assert_uint_eq(summary.excluded, 10);
    ck_assert_str_eq(summary.layout, layout);
    packed_free(members);
    packed_free(excluded);
    packed_free(universe);
}

static void *build_hosts(void *path) {
    struct packed keys = packed_hosts(0, 300000);
    xorpack_build_options options = {.size = sizeof options, .threads = 3};
    xorpack_builder *builder;
    bool failed = xorpack_builder_create(&builder, path, &options, &error) ||
                  add(builder, XORPACK_MEMBERS, keys) ||
                  xorpack_builder_finish(builder, NULL, &error);
    xorpack_builder_free(builder);
    packed_free(keys);
    return failed ? NULL : path;
}

START_TEST(builders_run_side_by_side) {
    char *paths[] = {"a", "b", "b"};
    pthread_t threads[3];
    ck_assert_ptr_nonnull(build_hosts("alone"));
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, build_hosts, paths[i]);
    for (int i = 0; i < 3; i++) {
        void *built;
        pthread_join(threads[i], &built);
        ck_assert_ptr_nonnull(built);
        ck_assert(same_bytes(paths[i], "alone"));
    }
}

#ifndef __SANITIZE_THREAD__ /* which lets no child of a threaded process start threads */
START_TEST(a_forked_child_builds_too) {
    ck_assert_ptr_nonnull(build_hosts("parent"));
    pid_t child = fork();
    if (!child) _exit(!build_hosts("child"));
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    ck_assert(same_bytes("parent", "child"));
}
#endif

START_TEST(failed_shards_are_listed) {
    xorpack_build_options options = {.size = sizeof options, .slots_per_key = 1, .max_attempts = 2};
    struct packed keys = packed_hosts(0, 100000);
    const xorpack_failed_attempt *attempts;
    xorpack_builder *builder;
    OK(xorpack_builder_create(&builder, "unbuilt", &options, &error));
    OK(add(builder, XORPACK_MEMBERS, keys));
    ck_assert_int_eq(xorpack_builder_finish(builder, NULL, &error), XORPACK_ERROR_UNBUILDABLE);
    ck_assert_ptr_nonnull(strstr(error.message, "4 shards failed after 2 attempts"));
    ck_assert_ptr_nonnull(strstr(error.message, "the option max-attempts"));
    ck_assert_uint_eq(xorpack_builder_failures(builder, &attempts), 8);
    ck_assert_uint_eq(attempts[0].keys + attempts[2].keys + attempts[4].keys + attempts[6].keys,
                      100000);
    ck_assert_int_eq(add(builder, XORPACK_MEMBERS, keys), XORPACK_ERROR_UNBUILDABLE);
    xorpack_builder_free(builder);
    ck_assert_int_ne(access("unbuilt", F_OK), 0);
    packed_free(keys);
}

START_TEST(wrong_calls_are_refused) {
    const xorpack_build_options wrong[] = {
        {.size = 8},
        {.size = sizeof *wrong, .bits = 3},
        {.size = sizeof *wrong, .bits = 33},
        {.size = sizeof *wrong, .layout = "bloom"},
        {.size = sizeof *wrong, .memory = 1 << 20},
        {.size = sizeof *wrong, .bits = XORPACK_BITS_AUTO},
        {.size = sizeof *wrong, .key_type = 99},
        {.size = sizeof *wrong, .bits = 8, .false_positive_rate = 0.01},
        {.size = sizeof *wrong, .save_hashes = "refused"},
    };
    xorpack_builder *builder;
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        ck_assert_int_eq(xorpack_builder_create(&builder, "refused", &wrong[i], &error),
                         XORPACK_ERROR_ARGUMENT);
        ck_assert_ptr_null(builder);
    }
    ck_assert_int_eq(xorpack_builder_create(&builder, "no/such/folder", NULL, NULL),
                     XORPACK_ERROR_NOT_FOUND);

    const uint64_t one = 1;
    OK(xorpack_builder_create(&builder, "refused", NULL, &error));
    OK(xorpack_builder_add_u64(builder, XORPACK_MEMBERS, &one, 1, &error));
    ck_assert_int_eq(xorpack_builder_add_u64(builder, XORPACK_EXCLUDED, &one, 1, &error),
                     XORPACK_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "before the members"));
    xorpack_builder_free(builder);

    OK(xorpack_builder_create(&builder, "refused", NULL, &error));
    OK(xorpack_builder_add_u64(builder, XORPACK_EXCLUDED, &one, 0, &error));
    ck_assert_int_eq(xorpack_builder_finish(builder, NULL, &error), XORPACK_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "has no keys"));
    xorpack_builder_free(builder);
}

/* XXH3 multiplies neighbouring words, each xored with its secret. The first word here equals the
 * secret, so under seed 0 the second has no effect. */
START_TEST(a_forged_key_is_refused_whatever_the_batches) {
    uint32_t offsets[] = {0, 32};
    const struct packed member = {"\xb8\xfe\x6c\x39\x23\xa4\x4b\xbe"
                                  "a-member-and-the-same-16",
                                  offsets, 1},
                        forged = {"\xb8\xfe\x6c\x39\x23\xa4\x4b\xbe"
                                  "excluded-and-the-same-16",
                                  offsets, 1};
    xorpack_builder *builder;
    OK(xorpack_builder_create(&builder, "refused", NULL, &error));
    OK(add(builder, XORPACK_EXCLUDED, (struct packed){"other", (uint32_t[]){0, 5}, 1}));
    OK(add(builder, XORPACK_MEMBERS, (struct packed){"", offsets, 0}));
    OK(add(builder, XORPACK_EXCLUDED, forged));
    OK(add(builder, XORPACK_MEMBERS, member));
    ck_assert_int_eq(xorpack_builder_finish(builder, NULL, &error), XORPACK_ERROR_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(error.message, "same hash"));
    xorpack_builder_free(builder);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_forged_key_is_refused_whatever_the_batches);
    tcase_add_loop_test(tests, it_gives_the_commands_bytes, 0, 3);
    tcase_add_test(tests, builders_run_side_by_side);
#ifndef __SANITIZE_THREAD__
    tcase_add_test(tests, a_forked_child_builds_too);
#endif
    tcase_add_test(tests, failed_shards_are_listed);
    tcase_add_test(tests, wrong_calls_are_refused);
}
