/* Any bytes under any options: no crash, and the same keys whole as in small chunks on another CPU
 * path. The last five bytes choose the options. */
#include "tests/source/read_keys.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* The linker sends the reader's calls here. A cursor's buffers are made once, since ASan takes far
 * longer to prepare them than the reader takes over an input. */
static void *cursor_buffers;

void *real_aligned_alloc(size_t alignment, size_t size) __asm__("__real_aligned_alloc");
void *reuse_buffers(size_t alignment, size_t size) __asm__("__wrap_aligned_alloc");
void real_free(void *memory) __asm__("__real_free");
void keep_buffers(void *memory) __asm__("__wrap_free");

void *reuse_buffers(size_t alignment, size_t size) {
    if (!cursor_buffers) cursor_buffers = real_aligned_alloc(alignment, size);
    return cursor_buffers;
}

void keep_buffers(void *memory) {
    if (memory != cursor_buffers) real_free(memory);
}

static struct input_options options_from(const uint8_t *choice) {
    static const char *const columns[] = {"", "1", "2", "k", "id", "", "k", "K"};
    static const char *const comments[] = {"", "", "#", "//"};
    static const char delimiters[] = {0, 0, 0, ',', '\t', ' ', ':', ';'};
    struct input_options options = {.format = choice[0] % 8 % FORMAT_HASHES,
                                    .no_quotes = choice[0] / 8 % 8 == 7,
                                    .escape = choice[0] / 64 % 3,
                                    .delimiter = delimiters[choice[1] / 8 % 8],
                                    .skip = choice[4] % 8 == 7,
                                    .max_bad = choice[4] & 8 ? 1000 : 0};
    snprintf(options.column, sizeof options.column, "%s", columns[choice[1] % 8]);
    snprintf(options.comment, sizeof options.comment, "%s", comments[choice[1] / 64]);
    return options;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { CHOICES = 5, MANY_HASHES = 100000 };
    static int fd = -1;
    static char path[32];
    static enum cpu_path best_path;
    if (fd < 0) {
        fd = memfd_create("keys", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        best_path = cpu_path;
    }
    if (size < CHOICES) return 0;
    size -= CHOICES;
    const uint8_t *choice = data + size;
    if (ftruncate(fd, 0) || pwrite(fd, data, size, 0) != (ssize_t)size) abort();

    struct input_options options = options_from(choice);
    struct read_options reading = reading_as(XORPACK_KEYS_TEXT + choice[2] % 16 % (KEY_TYPES - 1));
    cpu_path = best_path;
    struct keys_read whole = read_source(share_of(path, &options, 0, 0, 1), reading, 1, NULL);
    if (whole.totals.hashes.count > MANY_HASHES) return 0;
    cpu_path = choice[2] / 16 % (best_path + 1);
    struct keys_read cut =
        read_source(share_of(path, &options, 8 + choice[3], 0, 1), reading, 1, NULL);

    /* A guess that looks at the first batch of keys may refuse only one of the two. */
    const char *message = whole.error.status ? whole.error.message : cut.error.message;
    if (strstr(message, "To take it as it is written")) return 0;
    if (!whole.error.status != !cut.error.status) abort();
    if (whole.error.status) return 0;
    if (!tally_equal(whole.totals.hashes, cut.totals.hashes) ||
        whole.totals.empty != cut.totals.empty || strcmp(whole.totals.notes, cut.totals.notes) != 0)
        abort();
    return 0;
}
