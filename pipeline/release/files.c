#include "pipeline/release/files.h"

#include "formats/io/system.h"
#include "pipeline/release/blob.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct path path_join(const char *directory, const char *name) {
    struct path path;
    if ((size_t)snprintf(path.text, sizeof path.text, "%s/%s", directory, name) >= sizeof path.text)
        fatal(EXIT_REFUSED, "the path %s is too long", show(directory).text);
    return path;
}

int open_if_present(const char *path) {
    int fd = open_to_read(path, O_NONBLOCK);
    if (fd < 0 && errno != ENOENT) fatal_errno("open", path);
    return fd;
}

bool path_exists(const char *path) {
    struct stat status;
    if (!lstat(path, &status)) return true;
    if (errno != ENOENT) fatal_errno("look for", path);
    return false;
}

char *small_file_read(const char *path, size_t most, size_t *size) {
    char *text = allocate(most + 1, 1);
    size_t got = read_start(path, text, most + 1);
    if (got > most)
        fatal(EXIT_REFUSED, "%s is over %zu bytes, so it is the wrong file", show(path).text, most);
    if (size) *size = got;
    return text;
}

int directory_lock(const char *directory) {
    /* A file, because NFS locks only what is open for writing. */
    struct path path = path_join(directory, ".lock");
    int fd = (int)TEMP_FAILURE_RETRY(open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0660));
    if (fd < 0) fatal_errno("open", path.text);
    if (!flock(fd, LOCK_EX | LOCK_NB)) return fd;
    if (errno == EWOULDBLOCK)
        fprintf(stderr, "xorpack: waiting for another run to leave %s\n", show(directory).text);
    if (TEMP_FAILURE_RETRY(flock(fd, LOCK_EX))) fatal_errno("lock", path.text);
    return fd;
}

void directory_prune(const char *directory, bool (*wanted)(const void *context, const char *name),
                     const void *context) {
    DIR *entries = opendir(directory);
    int cause = entries ? 0 : errno;
    while (entries) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry) {
            if (errno) cause = errno;
            closedir(entries);
            break;
        }
        if (blob_owns_name(entry->d_name) && !wanted(context, entry->d_name) &&
            unlinkat(dirfd(entries), entry->d_name, 0))
            cause = errno;
    }
    if ((errno = cause))
        fprintf(stderr, "xorpack: warning: old files remain in %s: %m\n", show(directory).text);
}
