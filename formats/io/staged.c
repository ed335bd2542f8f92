#include "formats/io/staged.h"

#include "shard/bytes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

/* A hidden name is ".NAME.xorpack-" and 16 hex digits. */
#define HIDDEN_MARK ".xorpack-"
enum { UNIQUE_DIGITS = 16, WRITEBACK_STEP = 4 << 20 };

/* For staged_remove_all. A file that finds no place here is only left for the next writer. */
static _Atomic(const char *) open_files[32];
static _Atomic int commits_renaming;

static void swap_open_file(const char *from, const char *to) {
    for (size_t i = 0; i < COUNT_OF(open_files); i++)
        if (atomic_compare_exchange_strong(&open_files[i], &(const char *){from}, to)) return;
}

bool staged_remove_all(void) {
    if (commits_renaming) return false;
    for (size_t i = 0; i < COUNT_OF(open_files); i++) {
        const char *path = open_files[i];
        if (path) unlink(path);
    }
    return true;
}

static bool is_hidden_name(const char *name) {
    const size_t length = strlen(name), ending = strlen(HIDDEN_MARK) + UNIQUE_DIGITS;
    return name[0] == '.' && length > ending &&
           !strncmp(name + length - ending, HIDDEN_MARK, strlen(HIDDEN_MARK)) &&
           strspn(name + length - UNIQUE_DIGITS, "0123456789abcdef") == UNIQUE_DIGITS;
}

/* A writer holds a lock on its hidden file, so one that is not locked was left by a SIGKILL. */
static void remove_strays(const char *directory, const char *prefix) {
    DIR *entries = opendir(directory);
    if (!entries) return;
    for (struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (strncmp(name, prefix, strlen(prefix)) != 0 || !is_hidden_name(name)) continue;
        int fd = openat(dirfd(entries), name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        if (fd < 0) continue;
        if (!flock(fd, LOCK_SH | LOCK_NB)) unlinkat(dirfd(entries), name, 0);
        close(fd);
    }
    closedir(entries);
}

void staged_remove_strays(const char *directory) { remove_strays(directory, "."); }

static struct path hidden_prefix(const char *path) {
    const char *slash = strrchr(path, '/');
    return path_format(".%.200s" HIDDEN_MARK, slash ? slash + 1 : path);
}

static struct path hidden_path(const char *path, uint64_t unique) {
    return path_format("%s/%s%016" PRIx64, path_directory(path).text, hidden_prefix(path).text,
                       unique);
}

static xorpack_status unique_hidden_path(const char *path, struct path *hidden,
                                         xorpack_error *error) {
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0) return error_from_errno(error, "name", path);
    *hidden = hidden_path(path, unique);
    return XORPACK_OK;
}

/* Another writer may take the file for a stray before it is locked, and then it is made again. */
static bool open_locked(const char *path, int flags, mode_t mode, int *fd) {
    for (;; close(*fd)) {
        struct stat opened, named;
        *fd = (int)TEMP_FAILURE_RETRY(open(path, O_RDWR | O_CREAT | O_CLOEXEC | flags, mode));
        if (*fd < 0) return false;
        TEMP_FAILURE_RETRY(flock(*fd, LOCK_EX));
        if (fstat(*fd, &opened)) return true;
        if (stat(path, &named) ? errno != ENOENT : same_inode(&opened, &named)) return true;
    }
}

xorpack_status staged_open(struct staged_file *file, const char *path, mode_t mode,
                           xorpack_error *error) {
    struct stat old, link;
    bool replaces = !stat(path, &old);
    file->fd = -1;
    file->size = 0;
    *file->hidden.text = 0;
    if (replaces && !S_ISREG(old.st_mode))
        return error_set(error, XORPACK_ERROR_ARGUMENT,
                         "%s is not a regular file, so it is not replaced", show(path).text);
    bool linked = replaces && !lstat(path, &link) && S_ISLNK(link.st_mode);
    if (!linked || !realpath(path, file->path.text)) file->path = path_format("%s", path);
    path = file->path.text;

    remove_strays(path_directory(path).text, hidden_prefix(path).text);
    TRY(unique_hidden_path(path, &file->hidden, error));
    swap_open_file(NULL, file->hidden.text);
    if (!open_locked(file->hidden.text, O_EXCL, replaces ? mode & (old.st_mode | S_IRWXU) : mode,
                     &file->fd))
        return error_from_errno(error, "create", path);
    /* Only a member of the group may do this. */
    if (replaces) (void)!fchown(file->fd, (uid_t)-1, old.st_gid);
    return XORPACK_OK;
}

static void forget(struct staged_file *file) {
    swap_open_file(file->hidden.text, NULL);
    if (file->fd >= 0) close(file->fd);
    *file->hidden.text = 0;
}

void staged_close(struct staged_file *file) {
    if (!*file->hidden.text) return;
    if (file->fd >= 0) unlink(file->hidden.text);
    forget(file);
}

xorpack_status staged_write_at(const struct staged_file *file, uint64_t offset, const void *bytes,
                               size_t size, xorpack_error *error) {
    TRY(file_write_at(file->fd, file->path.text, offset, bytes, size, error));
    /* The disk works while we do, so that the fsync at the end finds little left. */
    uint64_t from = offset / WRITEBACK_STEP, to = (offset + size) / WRITEBACK_STEP;
    if (to > from)
        sync_file_range(file->fd, (off_t)(from * WRITEBACK_STEP),
                        (off_t)((to - from) * WRITEBACK_STEP), SYNC_FILE_RANGE_WRITE);
    return XORPACK_OK;
}

xorpack_status staged_append(struct staged_file *file, const void *bytes, size_t size,
                             xorpack_error *error) {
    TRY(staged_write_at(file, file->size, bytes, size, error));
    file->size += size;
    return XORPACK_OK;
}

xorpack_status staged_truncate(struct staged_file *file, uint64_t size, xorpack_error *error) {
    if (TEMP_FAILURE_RETRY(ftruncate(file->fd, (off_t)size)))
        return error_from_errno(error, "write", file->path.text);
    file->size = size;
    return XORPACK_OK;
}

/* Some file systems report a failed write only on close, but the lock must outlast the rename. So a
 * copy of the descriptor is closed. */
xorpack_status staged_sync(const struct staged_file *file, xorpack_error *error) {
    int copy = dup(file->fd);
    xorpack_status status = XORPACK_OK;
    if (copy < 0 || TEMP_FAILURE_RETRY(fsync(copy)))
        status = error_from_errno(error, "write", file->path.text);
    if (copy >= 0 && close(copy) && errno != EINTR && !status)
        status = error_from_errno(error, "write", file->path.text);
    return status;
}

static xorpack_status replace(const char *from, const char *path, xorpack_error *error) {
    return TEMP_FAILURE_RETRY(rename(from, path)) ? error_from_errno(error, "replace", path)
                                                  : XORPACK_OK;
}

/* Each file but the last first moves its predecessor aside, from where a failure brings it back. */
static xorpack_status replace_all(struct staged_file *const *files, size_t count,
                                  xorpack_error *error) {
    const char *path = files[0]->path.text;
    if (count == 1) return replace(files[0]->hidden.text, path, error);
    struct path previous;
    TRY(unique_hidden_path(path, &previous, error));
    xorpack_status moved = replace(path, previous.text, error);
    if (moved && moved != XORPACK_ERROR_NOT_FOUND) return moved;

    xorpack_status status = replace(files[0]->hidden.text, path, error);
    if (!status) status = replace_all(files + 1, count - 1, error);
    if (!status) unlink(previous.text);
    else if (moved) unlink(path);
    else replace(previous.text, path, NULL);
    return status;
}

static xorpack_status replace_under_lock(struct staged_file *const *files, size_t count,
                                         xorpack_error *error) {
    if (count == 1) return replace_all(files, count, error);
    const char *last = files[count - 1]->path.text;
    struct path lock = hidden_path(last, 0);
    int fd;
    if (!open_locked(lock.text, 0, 0666, &fd)) return error_from_errno(error, "lock", last);
    commits_renaming++;
    xorpack_status status = replace_all(files, count, error);
    unlink(lock.text);
    commits_renaming--;
    close(fd);
    return status;
}

/* The directories are opened first, so that after the renames only the disk itself can fail. */
xorpack_status staged_commit_together(struct staged_file *const *files, size_t count,
                                      xorpack_error *error) {
    xorpack_status status = XORPACK_OK;
    for (size_t i = 0; i < count; i++) files[i]->directory_fd = -1;
    for (size_t i = 0; !status && i < count; i++) {
        status = staged_sync(files[i], error);
        if (!status)
            status = directory_open(path_directory(files[i]->path.text).text,
                                    &files[i]->directory_fd, error);
    }
    if (!status) status = replace_under_lock(files, count, error);
    const bool replaced = !status;
    for (size_t i = 0; i < count; i++) {
        if (!status)
            status = directory_flush_open(files[i]->directory_fd,
                                          path_directory(files[i]->path.text).text, error);
        if (files[i]->directory_fd >= 0) close(files[i]->directory_fd);
        if (replaced) forget(files[i]);
    }
    return status;
}

xorpack_status staged_commit(struct staged_file *file, xorpack_error *error) {
    return staged_commit_together(&file, 1, error);
}

xorpack_status staged_write_whole(const char *path, mode_t mode, const void *bytes, size_t size,
                                  xorpack_error *error) {
    struct staged_file file;
    xorpack_status status = staged_open(&file, path, mode, error);
    if (!status) status = staged_append(&file, bytes, size, error);
    if (!status) status = staged_commit(&file, error);
    staged_close(&file);
    return status;
}
