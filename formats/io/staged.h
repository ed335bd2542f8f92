/* The one way a file is written: under a hidden name, then fsync, rename and fsync of the
 * directory. Until it is committed, the previous file is intact. */
#pragma once

#include "formats/io/files.h"

/* It may start zeroed, and must not be copied once it is open. */
struct staged_file {
    int fd;           /* readable too */
    int directory_fd; /* only while it is committed */
    uint64_t size;
    struct path path;
    struct path hidden; /* empty unless the file is open */
};

/* The mode is narrowed by the umask. A file that is replaced passes on its group, and its
 * restrictions on group and others. Close it whatever the status. */
xorpack_status staged_open(struct staged_file *file, const char *path, mode_t mode,
                           xorpack_error *error);

/* Discards the file unless it was committed. */
void staged_close(struct staged_file *file);

xorpack_status staged_append(struct staged_file *file, const void *bytes, size_t size,
                             xorpack_error *error);

/* Any number of threads may call this. It does not change `size`. */
xorpack_status staged_write_at(const struct staged_file *file, uint64_t offset, const void *bytes,
                               size_t size, xorpack_error *error);
xorpack_status staged_truncate(struct staged_file *file, uint64_t size, xorpack_error *error);

/* Waits for the disk to take what is written so far, which then does not hold up the commit. It may
 * run beside staged_write_at. */
xorpack_status staged_sync(const struct staged_file *file, xorpack_error *error);

xorpack_status staged_commit(struct staged_file *file, xorpack_error *error);

/* Puts all of the files in place or none, and lets no other such commit to the last file's path
 * come between them. Only SIGKILL or a power cut between two renames can part them. */
xorpack_status staged_commit_together(struct staged_file *const *files, size_t count,
                                      xorpack_error *error);

/* Open, append, commit and close. */
xorpack_status staged_write_whole(const char *path, mode_t mode, const void *bytes, size_t size,
                                  xorpack_error *error);

/* Removes the hidden files that killed writers left in a directory, for any output. */
void staged_remove_strays(const char *directory);

/* For a signal handler that means to end the process: removes every file that is open. It returns
 * false and does nothing while several files are being renamed, which must be let finish. */
bool staged_remove_all(void);
