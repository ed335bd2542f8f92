#include "tests/support/support.h"

#include <ftw.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static enum cpu_path best_path;

int cpu_paths(void) { return (int)best_path + 1; }

void write_file(const char *path, const void *bytes, size_t size) {
    unlink(path);
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert(!size || fwrite(bytes, size, 1, file) == 1);
    ck_assert_int_eq(fclose(file), 0);
}

uint8_t *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot open %s", path);
    fseek(file, 0, SEEK_END);
    *size = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = malloc(*size + 1);
    ck_assert(fread(bytes, 1, *size, file) == *size);
    fclose(file);
    return bytes;
}

int run_xorpack(const char *format, ...) {
    char command[4096] = "\"$BUILD\"/xorpack ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command + strlen(command), sizeof command - strlen(command), format, arguments);
    va_end(arguments);
    int status = system(command); // NOLINT(cert-env33-c): the tests write the command
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void assert_binomial(uint64_t hits, uint64_t trials, double rate) {
    double expected = (double)trials * rate;
    ck_assert_msg(expected >= 400, "only %.0f hits are expected: too few to judge", expected);
    ck_assert_msg(fabs((double)hits - expected) <= 5 * sqrt(expected * (1 - rate)),
                  "%.0f hits where %.0f are expected", (double)hits, expected);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

int main(int argc, char **argv) {
    char directory[] = "/tmp/xorpack-test-XXXXXX";
    (void)argc;
    best_path = cpu_path;
    if (!mkdtemp(directory) || chdir(directory)) return perror(directory), 1;
    Suite *suite = suite_create(argv[0]);
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 300);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed != 0;
}
