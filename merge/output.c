#include "merge/output.h"

#include "formats/io/system.h"
#include "shard/bytes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITEBACK_STEP = 4 << 20 };

char *directory_of(const char *path) {
    char *copy = format("%s", path), *directory = format("%s", dirname(copy));
    free(copy);
    return directory;
}

void directory_sync(const char *directory) {
    int fd = open_to_read(directory, O_DIRECTORY);
    /* EINVAL: this file system has nothing to sync for a directory. */
    if (fd < 0 || (TEMP_FAILURE_RETRY(fsync(fd)) && errno != EINVAL))
        fatal_errno("sync", directory);
    close(fd);
}

void directory_make(const char *directory) {
    if (mkdir(directory, 0777)) {
        if (errno != EEXIST) fatal_errno("create", directory);
        return;
    }
    char *parent = directory_of(directory);
    directory_sync(parent);
    free(parent);
}

/* A writer holds a lock on its temporary file, so one that is not locked was left by a SIGKILL. */
static void remove_strays(const char *directory, const char *prefix) {
    DIR *entries = opendir(directory);
    if (!entries) return;
    for (struct dirent *entry; (entry = readdir(entries));) {
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0) continue;
        int fd =
            openat(dirfd(entries), entry->d_name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        if (fd < 0) continue;
        if (!flock(fd, LOCK_SH | LOCK_NB)) unlinkat(dirfd(entries), entry->d_name, 0);
        close(fd);
    }
    closedir(entries);
}

/* False if another writer took it for a stray before it was locked. */
static bool create_temporary(struct output *output, const char *directory, const char *prefix,
                             mode_t mode) {
    uint64_t unique;
    struct stat status;
    if (getrandom(&unique, sizeof unique, 0) < 0) fatal_errno("name", output->path);
    output->temporary = format("%s/%s%016" PRIx64, directory, prefix, unique);
    fatal_remember(output->temporary);
    output->fd = (int)TEMP_FAILURE_RETRY(
        open(output->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (output->fd < 0) fatal_errno("create", output->path);
    flock(output->fd, LOCK_EX);
    if (!stat(output->temporary, &status)) return true;
    close(output->fd);
    fatal_forget(output->temporary);
    free(output->temporary);
    return false;
}

void output_open(struct output *output, const char *path, mode_t mode) {
    struct stat old;
    char real[PATH_MAX];
    bool exists = !stat(path, &old);
    if (exists && !S_ISREG(old.st_mode))
        fatal(EXIT_REFUSED, "%s is not a regular file, so it is not replaced", show(path).text);
    if (exists) mode &= old.st_mode | S_IRWXU;
    bool linked = exists && !lstat(path, &old) && S_ISLNK(old.st_mode) && realpath(path, real);
    *output = (struct output){.path = format("%s", linked ? real : path)};

    const char *slash = strrchr(output->path, '/');
    char *directory = directory_of(output->path),
         *prefix = format(".%.200s.xorpack-", slash ? slash + 1 : output->path);
    remove_strays(directory, prefix);
    while (!create_temporary(output, directory, prefix, mode)) continue;
    free(directory);
    free(prefix);
}

void write_vector(int fd, const char *name, uint64_t offset, struct iovec *vector, size_t count) {
    while (count) {
        ssize_t wrote =
            TEMP_FAILURE_RETRY(pwritev(fd, vector, (int)min_u64(count, IOV_MAX), (off_t)offset));
        if (wrote < 0) fatal_errno("write", name);
        size_t done = (size_t)wrote;
        offset += done;
        for (; count && done >= vector->iov_len; count--) done -= vector++->iov_len;
        if (count)
            *vector = (struct iovec){(char *)vector->iov_base + done, vector->iov_len - done};
    }
}

void read_exactly(int fd, const char *name, uint64_t offset, void *into, size_t size) {
    ssize_t got = read_fully(fd, into, size, offset);
    if (got < 0) fatal_errno("read", name);
    if ((size_t)got < size) fatal(EXIT_SYSTEM, "%s shrank while it was read", show(name).text);
}

size_t read_start(const char *path, void *into, size_t size) {
    int fd = open_to_read(path, 0);
    ssize_t got = fd < 0 ? -1 : read_fully(fd, into, size, READ_NEXT);
    if (got < 0) fatal_errno("read", path);
    close(fd);
    return (size_t)got;
}

void output_write_at(const struct output *output, uint64_t offset, const void *bytes, size_t size) {
    write_vector(output->fd, output->path, offset, &(struct iovec){(void *)bytes, size}, 1);
    /* The disk works while we do, so that the fsync at the end finds little left. */
    uint64_t from = offset / WRITEBACK_STEP, to = (offset + size) / WRITEBACK_STEP;
    if (to > from)
        sync_file_range(output->fd, (off_t)(from * WRITEBACK_STEP),
                        (off_t)((to - from) * WRITEBACK_STEP), SYNC_FILE_RANGE_WRITE);
}

void output_append(struct output *output, const void *bytes, size_t size) {
    output_write_at(output, output->size, bytes, size);
    output->size += size;
}

void output_truncate(struct output *output, uint64_t size) {
    if (TEMP_FAILURE_RETRY(ftruncate(output->fd, (off_t)size))) fatal_errno("write", output->path);
    output->size = size;
}

static void output_free(struct output *output) {
    close(output->fd);
    fatal_forget(output->temporary);
    free(output->temporary);
    free(output->path);
}

void output_sync(const struct output *output) {
    /* Some file systems report a failed write only on close, but the lock must outlast the rename.
     */
    int copy = dup(output->fd);
    if (copy < 0 || TEMP_FAILURE_RETRY(fsync(copy)) || (close(copy) && errno != EINTR))
        fatal_errno("write", output->path);
}

void output_commit(struct output *output) {
    output_sync(output);
    if (TEMP_FAILURE_RETRY(rename(output->temporary, output->path)))
        fatal_errno("replace", output->path);
    char *directory = directory_of(output->path);
    directory_sync(directory);
    free(directory);
    output_free(output);
}

void output_abandon(struct output *output) {
    unlink(output->temporary);
    output_free(output);
}

void output_whole(const char *path, mode_t mode, const void *bytes, size_t size) {
    struct output output;
    output_open(&output, path, mode);
    output_append(&output, bytes, size);
    output_commit(&output);
}
