/* What a release directory and a node's directory have in common. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define SIGNATURE_FILE "release.minisig" /* in a release directory */
#define STATE_FILE "state.json"          /* in a node's directory */
#define IMAGE_FILE "current.xpk"

struct path {
    char text[PATH_MAX];
};
struct path path_join(const char *directory, const char *name);

/* Only "no such file" means absent, here -1 or false. Any other failure is fatal. */
int open_if_present(const char *path);
bool path_exists(const char *path);

/* Returns the file with a NUL after it, for the caller to free. `size` may be NULL. */
char *small_file_read(const char *path, size_t most, size_t *size);

/* Waits until no other process holds the directory. Closing the descriptor lets it go. */
int directory_lock(const char *directory);

/* Removes the blobs, and their temporary files, that `wanted` says no to. It only warns of a
 * failure, since what is served does not depend on it. */
void directory_prune(const char *directory, bool (*wanted)(const void *context, const char *name),
                     const void *context);
