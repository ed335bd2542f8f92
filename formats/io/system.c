#include "formats/io/system.h"

#include "shard/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, ANY_PAGE = 64 << 10 };

ssize_t read_fully(int fd, void *into, size_t size, uint64_t offset) {
    size_t done = 0;
    while (done < size) {
        char *at = (char *)into + done;
        ssize_t got = offset == READ_NEXT ? read(fd, at, size - done)
                                          : pread(fd, at, size - done, (off_t)(offset + done));
        if (!got) break;
        if (got > 0) done += (size_t)got;
        else if (errno != EINTR) return -1;
    }
    return (ssize_t)done;
}

int open_to_read(const char *path, int more_flags) {
    return (int)TEMP_FAILURE_RETRY(open(path, O_RDONLY | O_CLOEXEC | more_flags));
}

size_t pages_size(size_t size) {
    return round_up(max_u64(size, 1), size >= HUGE_PAGE / 2 ? HUGE_PAGE : ANY_PAGE);
}

void *pages_allocate(size_t size) {
    size = pages_size(size);
    size_t spare = size >= HUGE_PAGE ? HUGE_PAGE : 0; /* to reach a huge page's alignment */
    char *pages =
        mmap(NULL, size + spare, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    if (!spare) return pages;
    size_t before = -(uintptr_t)pages % HUGE_PAGE;
    if (before) munmap(pages, before);
    munmap(pages + before + size, spare - before);
    madvise(pages + before, size, MADV_HUGEPAGE);
    return pages + before;
}

void pages_free(void *pages, size_t size) {
    if (pages) munmap(pages, pages_size(size));
}
