#include "pipeline/release/directory.h"

#include "pipeline/release/blob.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct path path_join(const char *directory, const char *name) {
    return path_format("%s/%s", directory, name);
}

xorpack_status directory_has(const char *directory, const char *name, bool *found,
                             xorpack_error *error) {
    struct path path = path_join(directory, name);
    struct stat status;
    *found = !lstat(path.text, &status);
    if (*found || errno == ENOENT) return XORPACK_OK;
    return error_from_errno(error, "look for", path.text);
}

static xorpack_status wait_for_lock(struct directory *directory, xorpack_error *error) {
    /* A file, because NFS locks only what is open for writing. */
    struct path path = path_join(directory->path, ".lock");
    directory->lock = (int)TEMP_FAILURE_RETRY(open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0660));
    if (directory->lock < 0) return error_from_errno(error, "open", path.text);
    directory->locked = true;
    if (!flock(directory->lock, LOCK_EX | LOCK_NB)) return XORPACK_OK;
    if (errno == EWOULDBLOCK)
        directory->notify(
            path_format("waiting for another run to leave %s", show(directory->path).text).text);
    if (TEMP_FAILURE_RETRY(flock(directory->lock, LOCK_EX)))
        return error_from_errno(error, "lock", path.text);
    return XORPACK_OK;
}

static bool is_visible(const void *unused, const char *name) {
    (void)unused;
    return name[0] != '.';
}

xorpack_status directory_lock(struct directory *directory, const char *model,
                              xorpack_error *error) {
    TRY(wait_for_lock(directory, error));
    struct stat status;
    bool found = !stat(path_join(directory->path, model).text, &status);
    directory->mode = found ? (status.st_mode & 0666) | 0600 : 0644;
    directory->group = found ? status.st_gid : (gid_t)-1;
    staged_remove_strays(directory->path);
    directory_prune(directory, is_visible, NULL);
    return XORPACK_OK;
}

void directory_unlock(struct directory *directory) {
    if (directory->locked) close(directory->lock);
    directory->locked = false;
}

/* Either may fail and do no harm: only a member may give a file to a group, and some file systems
 * have no modes. */
void directory_grant(const struct directory *directory, int fd) {
    (void)!fchown(fd, (uid_t)-1, directory->group);
    (void)!fchmod(fd, directory->mode);
}

xorpack_status directory_stage(const struct directory *directory, const char *name,
                               struct staged_file *file, xorpack_error *error) {
    TRY(staged_open(file, path_join(directory->path, name).text, 0600, error));
    directory_grant(directory, file->fd);
    return XORPACK_OK;
}

xorpack_status directory_write(const struct directory *directory, const char *name,
                               const char *text, xorpack_error *error) {
    struct staged_file file;
    xorpack_status status = directory_stage(directory, name, &file, error);
    if (!status) status = staged_append(&file, text, strlen(text), error);
    if (!status) status = staged_commit(&file, error);
    staged_close(&file);
    return status;
}

/* Returns the errno of a failure, or 0. */
static int remove_unwanted(DIR *entries, bool (*wanted)(const void *context, const char *name),
                           const void *context) {
    for (int cause = 0;;) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry) return errno ? errno : cause;
        if (!blob_owns_name(entry->d_name) || wanted(context, entry->d_name)) continue;
        if (unlinkat(dirfd(entries), entry->d_name, 0)) cause = errno;
    }
}

void directory_prune(const struct directory *directory,
                     bool (*wanted)(const void *context, const char *name), const void *context) {
    DIR *entries = opendir(directory->path);
    int cause = entries ? remove_unwanted(entries, wanted, context) : errno;
    if (entries) closedir(entries);
    if (!cause) return;
    directory->notify(path_format("warning: old files remain in %s: %s", show(directory->path).text,
                                  strerror(cause))
                          .text);
}
