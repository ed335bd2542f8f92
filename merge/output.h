/* The one way a file is written: under a temporary name, then fsync, rename and fsync of the
 * directory. Any failure is fatal, and leaves the previous file. */
#pragma once

#include "merge/fatal.h"

#include <sys/types.h>
#include <sys/uio.h>

struct output {
    int fd; /* readable too */
    char *path, *temporary;
    uint64_t size;
};

/* The mode is narrowed by the umask, and by the mode of a file that is being replaced. */
void output_open(struct output *output, const char *path, mode_t mode);
void output_append(struct output *output, const void *bytes, size_t size);

/* Any number of threads may call this. It does not change `size`. */
void output_write_at(const struct output *output, uint64_t offset, const void *bytes, size_t size);
void output_truncate(struct output *output, uint64_t size);
void output_sync(const struct output *output); /* output_commit does this too */
void output_commit(struct output *output);
void output_abandon(struct output *output);

/* All of that for a small file. */
void output_whole(const char *path, mode_t mode, const void *bytes, size_t size);

/* Changes the vector. The name is for messages. */
void write_vector(int fd, const char *name, uint64_t offset, struct iovec *vector, size_t count);
void read_exactly(int fd, const char *name, uint64_t offset, void *into, size_t size);

/* Reads up to `size` bytes from the start of a file, and returns how many there were. */
size_t read_start(const char *path, void *into, size_t size);

/* The caller frees it. */
char *directory_of(const char *path);
void directory_sync(const char *directory);

/* Makes it unless it is there. Its parent must exist. */
void directory_make(const char *directory);
