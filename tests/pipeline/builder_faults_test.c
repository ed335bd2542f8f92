/* Fails the Nth allocation, system call or progress report of a build, for rising N, in one
 * process. The linker sends the library's calls here: see pipeline.mk. A sanitizer finds what leaks
 * from the heap, and this file what leaks in mappings, descriptors and files. */
#include "pipeline/build/xorpack_build.h"
#include "tests/pipeline/packed_keys.h"
#include "tests/support/support.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <zstd.h>

enum fault { NO_FAULT, ALLOCATE, OPEN, READ, WRITE, COMMIT, CANCEL, FAULTS };
static _Atomic enum fault armed;
static _Atomic long countdown, mapped;

static bool fires(enum fault fault) {
    if (fault != armed || --countdown) return false;
    errno = fault == ALLOCATE ? ENOMEM : fault == OPEN ? EMFILE : EIO;
    return true;
}

#define WRAP(fault, failure, result, name, parameters, ...)                                        \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters {                                                              \
        return fires(fault) ? (failure) : __real_##name(__VA_ARGS__);                              \
    }
WRAP(ALLOCATE, NULL, void *, malloc, (size_t size), size)
WRAP(ALLOCATE, NULL, void *, calloc, (size_t count, size_t size), count, size)
WRAP(ALLOCATE, NULL, void *, realloc, (void *old, size_t size), old, size)
WRAP(ALLOCATE, NULL, void *, reallocarray, (void *old, size_t count, size_t size), old, count, size)
WRAP(ALLOCATE, NULL, void *, aligned_alloc, (size_t alignment, size_t size), alignment, size)
WRAP(ALLOCATE, NULL, char *, strdup, (const char *text), text)
WRAP(ALLOCATE, NULL, ZSTD_CCtx *, ZSTD_createCCtx, (void), )
WRAP(ALLOCATE, NULL, ZSTD_DCtx *, ZSTD_createDCtx, (void), )
WRAP(ALLOCATE, EAGAIN, int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *how, void *(*run)(void *), void *with), thread, how,
     run, with)
WRAP(OPEN, -1, int, open64, (const char *path, int flags, int mode), path, flags, mode)
WRAP(OPEN, -1, int, mkostemp64, (char *path, int flags), path, flags)
WRAP(OPEN, -1, int, fcntl64, (int fd, int command, int value), fd, command, value)
WRAP(OPEN, -1, int, dup, (int fd), fd)
WRAP(READ, -1, ssize_t, pread64, (int fd, void *into, size_t size, off_t at), fd, into, size, at)
WRAP(WRITE, -1, ssize_t, pwritev64, (int fd, const struct iovec *vector, int count, off_t at), fd,
     vector, count, at)
WRAP(WRITE, -1, int, ftruncate64, (int fd, off_t size), fd, size)
WRAP(COMMIT, -1, int, rename, (const char *from, const char *to), from, to)

/* A folder is synced after the renames, when nothing can be taken back. The disk is not waited for.
 */
int __wrap_fsync(int fd) {
    struct stat file;
    return !fstat(fd, &file) && S_ISREG(file.st_mode) && fires(COMMIT) ? -1 : 0;
}

void *__real_mmap64(void *at, size_t size, int protection, int flags, int fd, off_t offset);
void *__wrap_mmap64(void *at, size_t size, int protection, int flags, int fd, off_t offset) {
    if (fires(ALLOCATE)) return MAP_FAILED;
    mapped += (long)size;
    return __real_mmap64(at, size, protection, flags, fd, offset);
}

int __real_munmap(void *at, size_t size);
int __wrap_munmap(void *at, size_t size) {
    mapped -= (long)size;
    return __real_munmap(at, size);
}

static bool go_on(void *context, const xorpack_progress *progress) {
    (void)context;
    (void)progress;
    return !fires(CANCEL);
}

static int count_entries(const char *directory) {
    DIR *entries = opendir(directory);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(entries));)
        count += strspn(entry->d_name, ".") < strlen(entry->d_name);
    closedir(entries);
    return count;
}

struct scenario {
    xorpack_build_options options;
    unsigned members, universe;
    bool every_call; /* or else a thinning sample of them, since each run is long */
};

static const struct scenario scenarios[] = {
    {{.save_hashes = "out/hashes", .threads = 2}, 40000, 9000, true},
    {{.layout = "ribbon", .bits = XORPACK_BITS_AUTO, .threads = 1}, 2000, 20000, true},
    {{.key_type = XORPACK_KEYS_DOMAIN, .save_hashes = "out/hashes", .threads = 1}, 2000, 0, true},
    {{.memory = 32 << 20, .save_hashes = "out/hashes", .threads = 2}, 1300000, 0, false},
};

static xorpack_status build(const struct scenario *scenario, const struct packed lists[3],
                            xorpack_error *error) {
    static const xorpack_list order[] = {XORPACK_EXCLUDED, XORPACK_MEMBERS, XORPACK_UNIVERSE};
    xorpack_build_options options = scenario->options;
    options.size = sizeof options;
    options.progress = go_on;
    xorpack_builder *builder;
    xorpack_status status = xorpack_builder_create(&builder, "out/bundle", &options, error);
    for (size_t i = 0; !status && i < COUNT_OF(order); i++) {
        struct packed keys = lists[order[i]];
        if (keys.count)
            status = xorpack_builder_add_packed(builder, order[i], keys.bytes, keys.offsets,
                                                keys.count, error);
    }
    if (!status) status = xorpack_builder_finish(builder, NULL, error);
    if (builder && status)
        ck_assert_msg(!count_entries("out"), "a file outlives: %s", error->message);
    xorpack_builder_free(builder);
    return status;
}

static uint8_t *take_bundle(size_t *size) {
    uint8_t *bytes = read_file("out/bundle", size);
    unlink("out/bundle");
    unlink("out/hashes");
    return bytes;
}

START_TEST(every_fault_is_an_error_that_leaves_nothing) {
    const struct scenario *scenario = &scenarios[_i];
    struct packed lists[] = {
        [XORPACK_MEMBERS] = packed_hosts(0, scenario->members),
        [XORPACK_EXCLUDED] = packed_hosts(scenario->members - 50, scenario->members + 6000),
        [XORPACK_UNIVERSE] = packed_hosts(1000, 1000 + scenario->universe +
                                                    (scenario->universe ? scenario->members : 0))};
    xorpack_error error;
    size_t size;
    mkdir("out", 0777);
    ck_assert_msg(!build(scenario, lists, &error), "%s", error.message);
    uint8_t *right = take_bundle(&size);
    const int descriptors = count_entries("/proc/self/fd");

    for (enum fault fault = ALLOCATE; fault < FAULTS; fault++) {
        unsigned failures = 0;
        for (long nth = 1; countdown <= 0; nth += scenario->every_call ? 1 : nth) {
            countdown = nth;
            armed = fault;
            xorpack_status status = build(scenario, lists, &error);
            armed = NO_FAULT;
            failures += status != XORPACK_OK;
            if (status) {
                xorpack_status due = fault == ALLOCATE ? XORPACK_ERROR_MEMORY
                                     : fault == CANCEL ? XORPACK_ERROR_CANCELLED
                                                       : XORPACK_ERROR_IO;
                ck_assert_msg(status == due, "fault %d, call %ld: %s", fault, nth, error.message);
            } else { /* only opening is ever optional: a cgroup's limits, for one */
                ck_assert_msg(countdown > 0 || fault == OPEN, "fault %d, call %ld was ignored",
                              fault, nth);
                size_t size_now;
                uint8_t *bytes = take_bundle(&size_now);
                ck_assert(size_now == size && !memcmp(bytes, right, size));
                free(bytes);
            }
            ck_assert_int_eq(count_entries("out"), 0);
            ck_assert_int_eq(count_entries("/proc/self/fd"), descriptors);
            ck_assert_int_eq(mapped, 0);
        }
        ck_assert_msg(failures, "fault %d never struck", fault);
        countdown = 0;
    }
    free(right);
    for (size_t i = 0; i < COUNT_OF(lists); i++) packed_free(lists[i]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_fault_is_an_error_that_leaves_nothing, 0, COUNT_OF(scenarios));
}
