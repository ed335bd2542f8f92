/* Preloaded into the command to make one call go wrong.
 *
 * - FAULT_CALL: allocate, open, read, write, fsync, rename or close. With spill or table a bit is
 *   flipped. With change, SIGKILL comes before a call that writes, syncs, renames or removes.
 * - FAULT_NTH: which of those calls, from 1.
 * - FAULT_KIND: error, interrupt or short.
 * - FAULT_LOG: a file that gets "fired", and a line for each fsync and rename.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <zstd.h>

#pragma GCC visibility push(default)

enum fault { NONE, FAIL, SHORT };
static const char *faulty_call, *kind;
static _Atomic long countdown;
static int log_fd = -1;

__attribute__((constructor)) static void arm(void) {
    const char *log = getenv("FAULT_LOG"), *nth = getenv("FAULT_NTH");
    if (log) log_fd = (int)syscall(SYS_openat, AT_FDCWD, log, O_WRONLY | O_CREAT | O_APPEND, 0600);
    countdown = nth ? strtol(nth, NULL, 10) : 0;
    kind = getenv("FAULT_KIND");
    faulty_call = kind ? getenv("FAULT_CALL") : NULL;
}

static void note(const char *what, const char *first, const char *second) {
    char line[2048];
    int length = snprintf(line, sizeof line, "%s\t%s\t%s\n", what, first, second);
    syscall(SYS_write, log_fd, line, length);
}

static enum fault fault(const char *call, int cause) {
    if (!faulty_call || strcmp(call, faulty_call) != 0 || --countdown) return NONE;
    note("fired", "", "");
    errno = strcmp(kind, "interrupt") ? cause : EINTR;
    return strcmp(kind, "short") ? FAIL : SHORT;
}

static void before_change(void) {
    if (fault("change", 0)) raise(SIGKILL);
}

struct path {
    char text[900];
};

static struct path path_of(int fd) {
    struct path path = {0};
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (readlink(link, path.text, sizeof path.text - 1) < 0) abort();
    return path;
}

/* A sanitizer has an allocator of its own, which cannot be stood in front of. */
#ifndef UNDER_SANITIZER
#define ALLOCATOR(name, real, parameters, ...)                                                     \
    void *real parameters;                                                                         \
    void *name parameters { return fault("allocate", ENOMEM) ? NULL : real(__VA_ARGS__); }
ALLOCATOR(malloc, __libc_malloc, (size_t size), size)
ALLOCATOR(calloc, __libc_calloc, (size_t count, size_t size), count, size)
ALLOCATOR(realloc, __libc_realloc, (void *old, size_t size), old, size)
ALLOCATOR(aligned_alloc, __libc_memalign, (size_t alignment, size_t size), alignment, size)

void *mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) {
    if (fault("allocate", ENOMEM)) return MAP_FAILED;
    return (void *)syscall(SYS_mmap, at, size, protection, flags, fd, offset);
}
#endif

int open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    return fault("open", EMFILE) ? -1 : (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

static ssize_t transfer(const char *call, long number, int fd, void *bytes, size_t size,
                        off_t offset) {
    enum fault chosen = fault(call, *call == 'r' ? EIO : ENOSPC);
    return chosen == FAIL
               ? -1
               : syscall(number, fd, bytes, chosen == SHORT ? (size + 2) / 3 : size, offset);
}

ssize_t read(int fd, void *into, size_t size) {
    return transfer("read", SYS_read, fd, into, size, 0);
}
ssize_t pread(int fd, void *into, size_t size, off_t offset) {
    return transfer("read", SYS_pread64, fd, into, size, offset);
}
ssize_t write(int fd, const void *bytes, size_t size) {
    return transfer("write", SYS_write, fd, (void *)bytes, size, 0);
}
ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset) {
    return transfer("write", SYS_pwrite64, fd, (void *)bytes, size, offset);
}

ssize_t pwritev(int fd, const struct iovec *vector, int count, off_t offset) {
    before_change();
    if (strstr(path_of(fd).text, "xorpack-spill") && fault("spill", 0))
        *(char *)vector->iov_base ^= 1;
    enum fault chosen = fault("write", ENOSPC);
    if (chosen == SHORT)
        return syscall(SYS_pwrite64, fd, vector->iov_base, (vector->iov_len + 2) / 3, offset);
    return chosen ? -1 : syscall(SYS_pwritev, fd, vector, count, offset, 0);
}

int fsync(int fd) {
    before_change();
    if (fault("fsync", EIO)) return -1;
    note("fsync", path_of(fd).text, "");
    return 0; /* the order is what is tested, and the disk need not be waited for */
}

int rename(const char *from, const char *to) {
    before_change();
    if (fault("rename", EIO)) return -1;
    note("rename", from, to);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int unlinkat(int directory, const char *path, int flags) {
    before_change();
    return (int)syscall(SYS_unlinkat, directory, path, flags);
}

int unlink(const char *path) { return unlinkat(AT_FDCWD, path, 0); }

int close(int fd) {
    long result = syscall(SYS_close, fd);
    return fault("close", EIO) ? -1 : (int)result;
}

/* A table is finished when its values go to the compressor, which ends the frame with them. */
size_t ZSTD_compressStream2(ZSTD_CCtx *zstd, ZSTD_outBuffer *out, ZSTD_inBuffer *in,
                            ZSTD_EndDirective then) {
    if (then == ZSTD_e_end && fault("table", 0)) ((char *)in->src)[in->size / 2] ^= 1;
    __typeof__(ZSTD_compressStream2) *real = dlsym(RTLD_NEXT, "ZSTD_compressStream2");
    return real(zstd, out, in, then);
}
