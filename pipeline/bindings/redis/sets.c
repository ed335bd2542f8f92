#include "pipeline/bindings/redis/sets.h"

#include "pipeline/bindings/redis/server.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 50000 };

struct served_set {
    struct served_set *next;
    xorpack_live *live;
    pthread_t follower;
    _Atomic bool closing;
    pthread_mutex_t lock; /* of the state, and held only to copy it */
    struct served_state state;
    size_t name_length;
    char name[];
};

static struct served_set *sets;

struct served_set *sets_find(const char *name, size_t length) {
    for (struct served_set *set = sets; set; set = set->next)
        if (set->name_length == length && !memcmp(set->name, name, length)) return set;
    return NULL;
}

xorpack_live *served_live(const struct served_set *set) { return set->live; }

struct served_state served_state(struct served_set *set) {
    pthread_mutex_lock(&set->lock);
    struct served_state state = set->state;
    pthread_mutex_unlock(&set->lock);
    return state;
}

static void log_version(const struct served_set *set) {
    xorpack_info info = {.size = sizeof info};
    const xorpack *version = xorpack_live_acquire(set->live);
    xorpack_describe(version, &info);
    xorpack_live_release(set->live, version);
    redis.Log(NULL, "notice", "xorpack: %s serves %s, with %llu %s keys", set->name,
              info.content_id, (unsigned long long)info.keys, info.key_type_name);
}

static void refresh(struct served_set *set) {
    bool reloaded;
    xorpack_error refusal = {.size = sizeof refusal};
    xorpack_live_refresh(set->live, &reloaded, &refusal);
    if (reloaded) log_version(set);
    if (refusal.status && strcmp(refusal.message, set->state.refusal.message) != 0)
        redis.Log(NULL, "warning", "xorpack: %s keeps its old version: %s", set->name,
                  refusal.message);
    pthread_mutex_lock(&set->lock);
    set->state.reloads += reloaded;
    set->state.refusal = refusal;
    pthread_mutex_unlock(&set->lock);
}

static void *follow(void *served) {
    struct served_set *set = served;
    while (!set->closing) {
        usleep(POLL_MICROSECONDS);
        refresh(set);
    }
    return NULL;
}

/* The server expects its own thread to get the signals that are sent to it. */
static int start_following(struct served_set *set) {
    static const int sent[] = {SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < sizeof sent / sizeof *sent; i++) sigaddset(&blocked, sent[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(&set->follower, NULL, follow, set);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

static void set_free(struct served_set *set) {
    xorpack_live_close(set->live);
    redis.Free(set);
}

xorpack_status sets_add(const char *name, size_t name_length, const char *path, bool copy,
                        xorpack_error *error) {
    struct served_set *set = redis.Alloc(sizeof *set + name_length + 1);
    *set = (struct served_set){
        .next = sets, .lock = PTHREAD_MUTEX_INITIALIZER, .name_length = name_length};
    memcpy(set->name, name, name_length);
    set->name[name_length] = 0;

    /* Changes are stored as one rule spells them, so a file with another rule would lose them. */
    xorpack_options options = {.size = sizeof options,
                               .copy = copy,
                               .live_flags =
                                   XORPACK_LIVE_FREE_ON_REFRESH | XORPACK_LIVE_KEEP_KEY_TYPE};
    xorpack_status status = xorpack_live_open(&set->live, path, &options, error);
    int failure = status ? 0 : start_following(set);
    if (failure) {
        snprintf(error->message, sizeof error->message, "cannot start a thread: %s",
                 strerror(failure));
        status = XORPACK_ERROR_MEMORY;
    }
    if (status) {
        set_free(set);
        return status;
    }
    sets = set;
    log_version(set);
    return XORPACK_OK;
}

void sets_close_all(void) {
    for (struct served_set *set = sets; set; set = set->next) set->closing = true;
    while (sets) {
        struct served_set *set = sets;
        sets = set->next;
        pthread_join(set->follower, NULL);
        set_free(set);
    }
}
