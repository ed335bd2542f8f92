#include "formats/io/files.h"

#include "formats/io/system.h"
#include "shard/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

xorpack_status file_write_vector(int fd, const char *name, uint64_t offset, struct iovec *vector,
                                 size_t count, xorpack_error *error) {
    while (count) {
        ssize_t wrote =
            TEMP_FAILURE_RETRY(pwritev(fd, vector, (int)min_u64(count, IOV_MAX), (off_t)offset));
        if (wrote < 0) return error_from_errno(error, "write", name);
        size_t done = (size_t)wrote;
        offset += done;
        for (; count && done >= vector->iov_len; count--, vector++) done -= vector->iov_len;
        if (count)
            *vector = (struct iovec){(char *)vector->iov_base + done, vector->iov_len - done};
    }
    return XORPACK_OK;
}

xorpack_status file_write_at(int fd, const char *name, uint64_t offset, const void *bytes,
                             size_t size, xorpack_error *error) {
    return file_write_vector(fd, name, offset, &(struct iovec){(void *)bytes, size}, size > 0,
                             error);
}

xorpack_status file_read_at(int fd, const char *name, uint64_t offset, void *into, size_t size,
                            xorpack_error *error) {
    ssize_t got = read_fully(fd, into, size, offset);
    if (got < 0) return error_from_errno(error, "read", name);
    if ((size_t)got == size) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_IO, "%s shrank while it was read", show(name).text);
}

xorpack_status file_read_start(const char *path, void *into, size_t *size, xorpack_error *error) {
    int fd = open_to_read(path, 0);
    ssize_t got = fd < 0 ? -1 : read_fully(fd, into, *size, READ_NEXT);
    xorpack_status status = got < 0 ? error_from_errno(error, "read", path) : XORPACK_OK;
    if (fd >= 0) close(fd);
    *size = status ? 0 : (size_t)got;
    return status;
}

xorpack_status file_create_unnamed(const char *directory, int *fd, xorpack_error *error) {
    /* Not O_TMPFILE, which network file systems lack. */
    struct path path = path_format("%s/.xorpack-spill-XXXXXX", directory);
    *fd = mkostemp(path.text, O_CLOEXEC);
    if (*fd >= 0 && !unlink(path.text)) return XORPACK_OK;
    xorpack_status status = error_from_errno(error, "create a spill file in", directory);
    if (*fd >= 0) close(*fd);
    *fd = -1;
    return status;
}

struct path path_format(const char *format, ...) {
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

struct path path_directory(const char *path) {
    struct path copy = path_format("%s", path);
    return path_format("%s", dirname(copy.text));
}

xorpack_status directory_open(const char *directory, int *fd, xorpack_error *error) {
    *fd = open_to_read(directory, O_DIRECTORY);
    return *fd < 0 ? error_from_errno(error, "sync", directory) : XORPACK_OK;
}

xorpack_status directory_flush_open(int fd, const char *directory, xorpack_error *error) {
    /* EINVAL: this file system has nothing to sync for a directory. */
    bool failed = TEMP_FAILURE_RETRY(fsync(fd)) && errno != EINVAL;
    return failed ? error_from_errno(error, "sync", directory) : XORPACK_OK;
}

xorpack_status directory_flush(const char *directory, xorpack_error *error) {
    int fd;
    TRY(directory_open(directory, &fd, error));
    xorpack_status status = directory_flush_open(fd, directory, error);
    close(fd);
    return status;
}

xorpack_status directory_create(const char *directory, xorpack_error *error) {
    if (!mkdir(directory, 0777)) return directory_flush(path_directory(directory).text, error);
    return errno == EEXIST ? XORPACK_OK : error_from_errno(error, "create", directory);
}
