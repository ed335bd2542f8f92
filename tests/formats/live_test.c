/* The live handle. `make test-tsan` runs this under ThreadSanitizer. */
#include "tests/support/support.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEYS = 100, VERSIONS = 3, NO_VERSION = -1 };

static xorpack_live *live;
static xorpack_error error = {.size = sizeof error};

/* Version v holds the numbers from v * KEYS, and the odd ones are served as bundles. */
static void build_versions(void) {
    for (int v = 0; v < VERSIONS; v++) {
        uint64_t numbers[KEYS];
        for (int i = 0; i < KEYS; i++) numbers[i] = v * KEYS + i;
        write_file("keys", numbers, sizeof numbers);
        if (run_xorpack("build keys --format u64le --bits 32 -q -o %d.xpkz", v) ||
            run_xorpack("unpack %d.xpkz -q -o %d.xpk", v, v))
            ck_abort_msg("cannot build version %d", v);
    }
}

static void replace_with(const void *bytes, size_t size) {
    write_file("next", bytes, size);
    ck_assert_int_eq(rename("next", "current"), 0);
}

static void install(int version) {
    char name[32];
    size_t size;
    sprintf(name, version % 2 ? "%d.xpkz" : "%d.xpk", version);
    uint8_t *bytes = read_file(name, &size);
    replace_with(bytes, size);
    free(bytes);
}

static void open_first_version(void) {
    install(0);
    xorpack_options options = {sizeof options, .key_type = XORPACK_KEYS_INT};
    ck_assert_int_eq(xorpack_live_open(&live, "current", &options, &error), XORPACK_OK);
}

static void close_live(void) { xorpack_live_close(live); }

/* The version whose keys, and no others, answer "maybe". */
static int version_of(const xorpack *set) {
    int version = 0;
    while (version < VERSIONS - 1 && !xorpack_may_contain_u64(set, version * KEYS)) version++;
    for (int key = 0; key < VERSIONS * KEYS; key++)
        if (xorpack_may_contain_u64(set, key) != (key / KEYS == version)) return NO_VERSION;
    return version;
}

static int version_served(void) {
    const xorpack *set = xorpack_live_acquire(live);
    int version = version_of(set);
    xorpack_live_release(live, set);
    return version;
}

static void assert_refresh(xorpack_status status, bool reloads, int version) {
    bool reloaded = !reloads;
    ck_assert_int_eq(xorpack_live_refresh(live, &reloaded, &error), status);
    ck_assert(error.status == status && !error.message[0] == !status);
    ck_assert_int_eq(reloaded, reloads);
    ck_assert_int_eq(version_served(), version);
}

static void switch_to(int version) {
    install(version);
    assert_refresh(XORPACK_OK, true, version);
}

static int replaced_images_mapped(void) {
    int count = 0;
    char line[1024];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps)) count += !!strstr(line, "/current (deleted)");
    fclose(maps);
    return count;
}

START_TEST(reloads_only_a_replaced_file) {
    assert_refresh(XORPACK_OK, false, 0);
    install(1);
    ck_assert_int_eq(version_served(), 0);
    assert_refresh(XORPACK_OK, true, 1);
    assert_refresh(XORPACK_OK, false, 1);
}

static void reopen_with(uint64_t flags) {
    xorpack_options options = {.size = sizeof options, .live_flags = flags};
    close_live();
    ck_assert_int_eq(xorpack_live_open(&live, "current", &options, &error), XORPACK_OK);
}

START_TEST(refreshes_can_do_the_freeing) {
    reopen_with(XORPACK_LIVE_FREE_ON_REFRESH);
    const xorpack *held = xorpack_live_acquire(live);
    switch_to(2);
    assert_refresh(XORPACK_OK, false, 2);
    ck_assert_int_eq(version_of(held), 0);
    xorpack_live_release(live, held);
    ck_assert_int_eq(replaced_images_mapped(), 1);
    assert_refresh(XORPACK_OK, false, 2);
    ck_assert_int_eq(replaced_images_mapped(), 0);
    switch_to(0);
    ck_assert_int_eq(replaced_images_mapped(), 0);
}

START_TEST(first_rule_can_be_kept) {
    reopen_with(XORPACK_LIVE_KEEP_KEY_TYPE);
    write_file("words", "ant\n", 4);
    ck_assert_int_eq(run_xorpack("build words -q -o current --force"), 0);
    assert_refresh(XORPACK_ERROR_KEY_TYPE, false, 0);
    switch_to(1);
}

/* Inodes are reused, sizes repeat, and rsync -t or a reproducible build fixes the mtime. */
START_TEST(new_file_with_the_old_inode_size_and_mtime) {
    struct stat old, new;
    size_t size;
    uint8_t *bytes = read_file("2.xpk", &size);
    int fd = open("current", O_WRONLY);
    ck_assert(!fstat(fd, &old) && write(fd, bytes, size) == old.st_size);
    do ck_assert(!futimens(fd, (struct timespec[]){old.st_atim, old.st_mtim}) && !fstat(fd, &new));
    while (!memcmp(&new.st_ctim, &old.st_ctim, sizeof old.st_ctim)); /* until the clock ticks */
    assert_refresh(XORPACK_OK, true, 2);
    free(bytes);
}

START_TEST(bad_new_file_leaves_the_old_one_serving) {
    size_t size;
    uint8_t *bytes = read_file("1.xpkz", &size);
    replace_with(bytes, size - 1);
    free(bytes);
    assert_refresh(XORPACK_ERROR_DAMAGED, false, 0);
    assert_refresh(XORPACK_ERROR_DAMAGED, false, 0);
    unlink("current");
    assert_refresh(XORPACK_ERROR_NOT_FOUND, false, 0);
    ck_assert_int_eq(run_xorpack("build /dev/null --keys text -q -o current"), 0);
    assert_refresh(XORPACK_ERROR_KEY_TYPE, false, 0);
    switch_to(2);
    assert_refresh(XORPACK_OK, false, 2);
}

START_TEST(last_reader_frees_the_old_version) {
    const xorpack *first = xorpack_live_acquire(live), *second = xorpack_live_acquire(live);
    switch_to(2);
    xorpack_live_release(live, first);
    ck_assert_int_eq(replaced_images_mapped(), 1);
    ck_assert_int_eq(version_of(second), 0);
    xorpack_live_release(live, second);
    ck_assert_int_eq(replaced_images_mapped(), 0);
    switch_to(0);
    ck_assert_int_eq(replaced_images_mapped(), 0);
}

START_TEST(versions_that_are_never_released_hit_a_limit) {
    const xorpack *held = NULL;
    for (int i = 1; i < 256; i++) held = xorpack_live_acquire(live), switch_to(i % 2 * 2);
    install(1);
    assert_refresh(XORPACK_ERROR_LIMIT, false, 2);
    xorpack_live_release(live, held);
    assert_refresh(XORPACK_OK, true, 1);
}

START_TEST(link_is_followed_anew_from_any_directory) {
    ck_assert(!symlink("1.xpkz", "link") && !rename("link", "current") && !chdir("/"));
    assert_refresh(XORPACK_OK, true, 1);
}

START_TEST(failed_open_leaves_no_handle) {
    xorpack_live *other = live;
    ck_assert_int_eq(xorpack_live_open(&other, "missing", NULL, NULL), XORPACK_ERROR_NOT_FOUND);
    ck_assert_ptr_null(other);
    ck_assert_int_eq(xorpack_live_open(&other, "keys", NULL, NULL), XORPACK_ERROR_FOREIGN);
    ck_assert_int_eq(xorpack_live_open(&other, NULL, NULL, NULL), XORPACK_ERROR_ARGUMENT);
    xorpack_live_close(other);
}

static atomic_bool stop;
static atomic_int mixtures, last_seen;

static void *query_and_refresh(void *refreshes) {
    while (!stop) {
        if (refreshes) xorpack_live_refresh(live, NULL, NULL);
        int version = version_served();
        if (version == NO_VERSION) mixtures++;
        /* Relaxed, or the test would itself supply the ordering that it is meant to check. */
        atomic_store_explicit(&last_seen, version, memory_order_relaxed);
        sched_yield();
    }
    return NULL;
}

START_TEST(readers_never_see_a_mixture) {
    reopen_with(_i ? XORPACK_LIVE_FREE_ON_REFRESH : 0);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ck_assert(!pthread_create(&threads[i], NULL, query_and_refresh, i % 2 ? live : NULL));
    for (int round = 1; round <= 300; round++) {
        install(round % VERSIONS);
        while (atomic_load_explicit(&last_seen, memory_order_relaxed) != round % VERSIONS &&
               !mixtures)
            sched_yield();
    }
    stop = true;
    for (size_t i = 0; i < COUNT_OF(threads); i++) pthread_join(threads[i], NULL);
    ck_assert_int_eq(mixtures, 0);
    xorpack_live_refresh(live, NULL, NULL);
    ck_assert_int_eq(replaced_images_mapped(), 0);
}

static atomic_bool refreshing;

static void *keep_refreshing(void *unused) {
    for (; !stop; refreshing = true) xorpack_live_refresh(live, NULL, NULL);
    return unused;
}

/* The thread is nearly always inside a refresh, which the child must take over. */
START_TEST(child_reloads_though_forked_in_mid_refresh) {
    pthread_t thread;
    int installed[2], status;
    ck_assert(!pipe(installed) && !pthread_create(&thread, NULL, keep_refreshing, NULL));
    while (!refreshing) sched_yield();
    pid_t child = fork();
    if (!child)
        _exit(read(installed[0], &status, 1) != 1 || xorpack_live_refresh(live, NULL, NULL) ||
              version_served() != 1);
    stop = true;
    pthread_join(thread, NULL);
    install(1);
    ck_assert(write(installed[1], "", 1) == 1 && waitpid(child, &status, 0) == child);
    ck_assert_int_eq(status, 0);
    ck_assert_int_eq(version_served(), 0);
}

void add_tests(TCase *tests) {
    tcase_add_unchecked_fixture(tests, build_versions, NULL);
    tcase_add_checked_fixture(tests, open_first_version, close_live);
    tcase_add_test(tests, reloads_only_a_replaced_file);
    tcase_add_test(tests, new_file_with_the_old_inode_size_and_mtime);
    tcase_add_test(tests, bad_new_file_leaves_the_old_one_serving);
    tcase_add_test(tests, last_reader_frees_the_old_version);
    tcase_add_test(tests, versions_that_are_never_released_hit_a_limit);
    tcase_add_test(tests, link_is_followed_anew_from_any_directory);
    tcase_add_test(tests, failed_open_leaves_no_handle);
    tcase_add_test(tests, refreshes_can_do_the_freeing);
    tcase_add_test(tests, first_rule_can_be_kept);
    tcase_add_loop_test(tests, readers_never_see_a_mixture, 0, 2);
    tcase_add_loop_test(tests, child_reloads_though_forked_in_mid_refresh, 0, 5);
}
