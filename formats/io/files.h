/* Whole reads and writes, paths and directories. Names are for messages. */
#pragma once

#include "formats/io/error.h"

#include <limits.h>
#include <sys/stat.h>
#include <sys/uio.h>

/* Changes the vector. */
xorpack_status file_write_vector(int fd, const char *name, uint64_t offset, struct iovec *vector,
                                 size_t count, xorpack_error *error);
xorpack_status file_write_at(int fd, const char *name, uint64_t offset, const void *bytes,
                             size_t size, xorpack_error *error);
xorpack_status file_read_at(int fd, const char *name, uint64_t offset, void *into, size_t size,
                            xorpack_error *error);

/* Reads up to *size bytes from the start of a file, and sets *size to how many there were. */
xorpack_status file_read_start(const char *path, void *into, size_t *size, xorpack_error *error);

/* A file with no name, which is gone however the process ends. */
xorpack_status file_create_unnamed(const char *directory, int *fd, xorpack_error *error);

static inline bool same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A path as a value. One that was too long is cut to a length that the system refuses. */
struct path {
    char text[PATH_MAX + 1];
};
PRINTF_LIKE(1) struct path path_format(const char *format, ...);
struct path path_directory(const char *path);

/* Makes the names in it last through a power cut. The other two do that in two steps. */
xorpack_status directory_flush(const char *directory, xorpack_error *error);
xorpack_status directory_open(const char *directory, int *fd, xorpack_error *error);
xorpack_status directory_flush_open(int fd, const char *directory, xorpack_error *error);

/* Makes it unless it is there. Its parent must exist. */
xorpack_status directory_create(const char *directory, xorpack_error *error);
