/* The directory of a release or of a node, held for one change. */
#pragma once

#include "formats/io/staged.h"

#define SIGNATURE_FILE "release.minisig" /* in a release directory */
#define STATE_FILE "state.json"          /* in a node's directory */
#define IMAGE_FILE "current.xpk"

/* Is told of what the user should know, though it is no failure. */
typedef void notifier(const char *message);

struct directory {
    const char *path;
    notifier *notify;

    /* Set by directory_lock: */
    bool locked;
    int lock;
    mode_t mode; /* of every file that is written */
    gid_t group;
};

struct path path_join(const char *directory, const char *name);

/* Only "no such file" means absent. Any other failure is an error. */
xorpack_status directory_has(const char *directory, const char *name, bool *found,
                             xorpack_error *error);

/* Waits until no other process holds it, and removes what killed runs left.
 *
 * Files are then written with the mode and group of the file called `model`, or readable by all
 * while there is none. The umask has no say: the files are read by a server, and one run from a
 * strict shell must not shut it out. */
xorpack_status directory_lock(struct directory *directory, const char *model, xorpack_error *error);
void directory_unlock(struct directory *directory);

/* Gives an open file the directory's mode and group. */
void directory_grant(const struct directory *directory, int fd);

/* As staged_open and staged_write_whole, with that mode and group. */
xorpack_status directory_stage(const struct directory *directory, const char *name,
                               struct staged_file *file, xorpack_error *error);
xorpack_status directory_write(const struct directory *directory, const char *name,
                               const char *text, xorpack_error *error);

/* Removes the blobs, and their partial downloads, that `wanted` says no to. It only notifies of a
 * failure, since what is served does not depend on it. */
void directory_prune(const struct directory *directory,
                     bool (*wanted)(const void *context, const char *name), const void *context);
