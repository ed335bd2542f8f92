/* server FILE: answers each line of stdin, and follows FILE as it is replaced. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xorpack.h>

static atomic_bool stopping;

/* Loading a new version takes a while, so it has a thread that no request waits for. */
static void *keep_fresh(void *live) {
    for (; !stopping; sleep(1)) {
        xorpack_error error = {.size = sizeof error};
        bool reloaded;
        if (xorpack_live_refresh(live, &reloaded, &error) != XORPACK_OK)
            fprintf(stderr, "keeping the old set: %s\n", error.message);
        else if (reloaded) fputs("reloaded\n", stderr);
    }
    return NULL;
}

/* Any number of threads may do this at once. */
static void answer(xorpack_live *live, const char *key, size_t length) {
    const xorpack *set = xorpack_live_acquire(live);
    bool maybe = xorpack_may_contain(set, key, length);
    xorpack_live_release(live, set);
    puts(maybe ? "maybe" : "no");
    fflush(stdout);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: server FILE\n", stderr);
        return 2;
    }
    xorpack_live *live;
    xorpack_options options = {.size = sizeof options, .key_type = XORPACK_KEYS_TEXT};
    xorpack_error error = {.size = sizeof error};
    if (xorpack_live_open(&live, argv[1], &options, &error) != XORPACK_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    pthread_t refresher;
    if (pthread_create(&refresher, NULL, keep_fresh, live) != 0) return 2;

    char *line = NULL;
    size_t room = 0;
    for (ssize_t length; (length = getline(&line, &room, stdin)) > 0;)
        answer(live, line, (size_t)length); /* the text rule ignores the newline */
    free(line);

    stopping = true;
    pthread_join(refresher, NULL);
    xorpack_live_close(live);
    return 0;
}
