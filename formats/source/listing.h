/* The files that some paths stand for, in order.
 *
 * There may be millions, so each is stored as what its path does not share with the one before, and
 * they can only be walked from the start. */
#pragma once

#include "formats/io/error.h"

#include <limits.h>
#include <sys/stat.h>

struct listed_file {
    char path[PATH_MAX]; /* "-" for stdin */
    size_t length;
    uint64_t size; /* 0 unless it is a regular file */
    uint64_t inode_tag;
    size_t next_entry;
};

/* Starts zeroed. */
struct listing {
    uint8_t *entries;
    size_t size, capacity;
    uint64_t count, total_size, fingerprint;
    bool has_stdin, has_pipe;
    struct shown first_irregular; /* stdin, a pipe or a device; empty if there is none */
    uint64_t passed_over;         /* names in directories that start with '_' or '.' */
    struct shown first_passed_over;
    struct listed_file last;
};

/* Appends a file, stdin, or the files under a directory in the order of their names. */
xorpack_status listing_add(struct listing *listing, const char *path, xorpack_error *error);
void listing_free(struct listing *listing);

/* Moves *file, which starts zeroed, on to the next. False after the last. */
bool listing_next(const struct listing *listing, struct listed_file *file);

bool listing_holds(const struct listing *listing, const struct stat *wanted);

bool path_is_stdin(const char *path);
