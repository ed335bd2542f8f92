/* Any bytes under any options: no crash, and the same keys whole as in small chunks on another CPU
 * path. The last four bytes choose the options. */
#include "tests/support/read_keys.h"

#include <sys/mman.h>
#include <unistd.h>

/* The linker sends the reader's calls here. A thread's buffers are made once, since ASan takes far
 * longer to prepare them than the reader takes over an input. */
static void *thread_buffers;

void *real_aligned_alloc(size_t alignment, size_t size) __asm__("__real_aligned_alloc");
void *reuse_buffers(size_t alignment, size_t size) __asm__("__wrap_aligned_alloc");
void real_free(void *memory) __asm__("__real_free");
void keep_buffers(void *memory) __asm__("__wrap_free");

void *reuse_buffers(size_t alignment, size_t size) {
    if (!thread_buffers) thread_buffers = real_aligned_alloc(alignment, size);
    return thread_buffers;
}

void keep_buffers(void *memory) {
    if (memory != thread_buffers) real_free(memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const columns[] = {NULL, "1", "2", "k", "id", "3", "k", "K"};
    static const char delimiters[] = {0, 0, 0, ',', '\t', ' ', ':', ';'};
    static int fd = -1;
    static char path[32];
    static enum cpu_path best_path;
    if (fd < 0) {
        fd = memfd_create("keys", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        best_path = cpu_path;
    }
    if (size < 4) return 0;
    const uint8_t *choice = data + (size -= 4);
    if (ftruncate(fd, 0) || pwrite(fd, data, size, 0) != (ssize_t)size) abort();

    struct reader_options options = {
        .input = {.format = choice[0] % 8 % NAMED_FORMATS,
                  .column = columns[choice[1] % 8],
                  .delimiter = delimiters[choice[1] / 8 % 8],
                  .comment = choice[1] & 64 ? (choice[1] & 128 ? "#" : "//") : NULL,
                  .no_quotes = choice[0] / 8 % 8 == 7},
        .rule.type = XORPACK_KEYS_TEXT + choice[2] % 8 % 6,
    };
    cpu_path = best_path;
    struct keys_read whole = read_keys(path, options, false);
    options.chunk_size = 8 + choice[3];
    cpu_path = choice[2] / 8 % (best_path + 1);
    if (whole.totals.keys.count > 100000) return 0; /* it was compressed, and would take long */
    struct keys_read chunked = read_keys(path, options, false);

    if (!whole.error.status != !chunked.error.status) abort();
    if (!whole.error.status && !tally_equal(whole.totals.keys, chunked.totals.keys)) abort();
    return 0;
}
