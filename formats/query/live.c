/* The live handle, by split reference counts.
 *
 * One word holds the current version's slot and how many readers have entered it, so a reader gets
 * both in one atomic add. Leaving counts down on the version itself. When a version is replaced,
 * its entries are added there, and whoever brings that count to zero frees it, or leaves that to
 * the next refresh.
 */
#include "formats/io/system.h"
#include "formats/query/set.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SLOTS = 256 };

struct version {
    _Atomic(xorpack *) set;
    /* Counted in steps of SLOTS, as entries are, so that both wrap together. The odd 1 is the
     * handle's own reference. */
    _Atomic uint64_t readers;
};

struct xorpack_live {
    _Atomic uint64_t current; /* entries * SLOTS + slot */
    struct version versions[SLOTS];
    _Atomic pid_t refresher; /* a process id, so that a child can take over what a fork copied */
    struct stat seen;        /* the file that was last tried... */
    xorpack_error refusal;   /* ...and what was wrong with it */
    xorpack_options options;
    char *path;
};

static void version_free(struct version *version) {
    xorpack_close(atomic_exchange(&version->set, NULL));
}

static bool frees_on_refresh(const xorpack_live *live) {
    return live->options.live_flags & XORPACK_LIVE_FREE_ON_REFRESH;
}

static void version_count(xorpack_live *live, uint64_t slot, uint64_t change) {
    struct version *version = &live->versions[slot];
    if (atomic_fetch_add(&version->readers, change) + change == 0 && !frees_on_refresh(live))
        version_free(version);
}

static void free_unread_versions(xorpack_live *live) {
    if (!frees_on_refresh(live)) return;
    for (struct version *version = live->versions; version < live->versions + SLOTS; version++)
        if (version->set && !version->readers) version_free(version);
}

const xorpack *xorpack_live_acquire(xorpack_live *live) {
    return live->versions[atomic_fetch_add(&live->current, SLOTS) % SLOTS].set;
}

void xorpack_live_release(xorpack_live *live, const xorpack *set) {
    version_count(live, set->live_slot, -(uint64_t)SLOTS);
}

/* Not by mtime, which copying tools set: a new file can get the old inode, size and mtime. */
static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* Opens the file into a free slot. A file that is itself at fault is not read again. */
static xorpack_status load_version(xorpack_live *live, unsigned *slot, xorpack_error *error) {
    for (*slot = 0; live->versions[*slot].set;)
        if (++*slot == SLOTS)
            return error_set(error, XORPACK_ERROR_LIMIT, "%d old versions were never released",
                             SLOTS - 1);
    struct stat file;
    int fd = open_to_read(live->path, O_NONBLOCK);
    if (fd < 0 || fstat(fd, &file)) {
        xorpack_status status = error_from_errno(error, "open", live->path);
        if (fd >= 0) close(fd);
        return status;
    }
    xorpack *set;
    xorpack_status status = set_open_fd(&set, fd, live->path, &live->options, &live->refusal);
    live->seen =
        status == XORPACK_ERROR_IO || status == XORPACK_ERROR_MEMORY ? (struct stat){0} : file;
    if (status) return error_set(error, status, "%s", live->refusal.message);
    set->live_slot = *slot;
    live->versions[*slot].readers = 1;
    live->versions[*slot].set = set;
    return XORPACK_OK;
}

static xorpack_status reload_if_replaced(xorpack_live *live, bool *reloaded, xorpack_error *error) {
    struct stat file;
    if (stat(live->path, &file)) return error_from_errno(error, "open", live->path);
    if (same_file(&file, &live->seen))
        return error_set(error, live->refusal.status, "%s", live->refusal.message);
    unsigned slot;
    TRY(load_version(live, &slot, error));
    uint64_t old = atomic_exchange(&live->current, slot);
    version_count(live, old % SLOTS, old - old % SLOTS - 1);
    free_unread_versions(live);
    if (reloaded) *reloaded = true;
    return error_set(error, XORPACK_OK, "%s", "");
}

xorpack_status xorpack_live_refresh(xorpack_live *live, bool *reloaded, xorpack_error *error) {
    if (reloaded) *reloaded = false;
    pid_t self = getpid(), before = atomic_exchange(&live->refresher, self);
    if (before == self) return error_set(error, XORPACK_OK, "%s", "");
    if (before) live->seen = (struct stat){0}; /* the parent was half way through */
    free_unread_versions(live);
    xorpack_status status = reload_if_replaced(live, reloaded, error);
    live->refresher = 0;
    return status;
}

/* A server may change its directory, but links must be followed anew at each refresh. */
static char *absolute_path(const char *path) {
    if (path[0] == '/') return strdup(path);
    char *directory = getcwd(NULL, 0), *joined = NULL;
    if (directory && asprintf(&joined, "%s/%s", directory, path) < 0) joined = NULL;
    free(directory);
    return joined;
}

xorpack_status xorpack_live_open(xorpack_live **out, const char *path,
                                 const xorpack_options *options, xorpack_error *error) {
    if (out) *out = NULL;
    if (!out || !path) return error_set(error, XORPACK_ERROR_ARGUMENT, "out or path is NULL");
    xorpack_live *live = calloc(1, sizeof *live);
    if (!live) return error_no_memory(error);
    unsigned slot; /* the first free one is 0, which `current` names already */
    live->path = absolute_path(path);
    xorpack_status status = live->path ? options_read(&live->options, options, error)
                                       : error_from_errno(error, "open", path);
    if (!status) status = load_version(live, &slot, error);
    if (status) {
        xorpack_live_close(live);
        return status;
    }
    if (live->options.live_flags & XORPACK_LIVE_KEEP_KEY_TYPE)
        live->options.key_type = set_rule(live->versions[0].set)->type;
    *out = live;
    return error_set(error, XORPACK_OK, "%s", "");
}

void xorpack_live_close(xorpack_live *live) {
    if (!live) return;
    for (unsigned slot = 0; slot < SLOTS; slot++) xorpack_close(live->versions[slot].set);
    free(live->path);
    free(live);
}
