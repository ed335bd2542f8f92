/* Preloaded, it sends SIGKILL before call number KILL_AT of those that write to, sync, rename or
 * remove a file, so that a test can visit every state that the disk passes through. */
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/types.h>

static void count_call(void) {
    static _Atomic long calls;
    const char *fatal_call = getenv("KILL_AT");
    if (fatal_call && ++calls == strtol(fatal_call, NULL, 10)) raise(SIGKILL);
}

#define COUNTED(type, name, parameters, arguments)                                                 \
    type name parameters {                                                                         \
        __typeof__(&(name)) real = (__typeof__(&(name)))dlsym(RTLD_NEXT, #name);                   \
        count_call();                                                                              \
        return real arguments;                                                                     \
    }

COUNTED(ssize_t, pwritev64, (int fd, const void *vector, int count, off64_t at),
        (fd, vector, count, at))
COUNTED(int, fsync, (int fd), (fd))
COUNTED(int, rename, (const char *from, const char *to), (from, to))
COUNTED(int, unlink, (const char *path), (path))
COUNTED(int, unlinkat, (int fd, const char *path, int flags), (fd, path, flags))
