/* watch IMAGE COUNT: a server's part. It asks for the first COUNT test keys through the live handle
 * until stdin ends, and prints the content id of each version. Exits 1 at the first miss. */
#include "formats/query/xorpack.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

static bool holds_all(const xorpack *set, long count) {
    for (long i = 0; i < count; i++) {
        char key[64];
        int length = snprintf(key, sizeof key, "key%ld@example.com", i);
        if (!xorpack_may_contain(set, key, (size_t)length))
            return fprintf(stderr, "missed %s\n", key), false;
    }
    return true;
}

int main(int argc, char **argv) {
    xorpack_live *live;
    xorpack_error error = {.size = sizeof error};
    if (argc != 3 || xorpack_live_open(&live, argv[1], NULL, &error))
        return fprintf(stderr, "cannot start: %s\n", error.message), 2;
    bool sound = true, fresh = true;
    while (sound && !poll(&(struct pollfd){.events = POLLIN}, 1, 1)) {
        const xorpack *set = xorpack_live_acquire(live);
        xorpack_info info = {.size = sizeof info};
        xorpack_describe(set, &info);
        sound = holds_all(set, strtol(argv[2], NULL, 10));
        xorpack_live_release(live, set);
        if (fresh) puts(info.content_id), fflush(stdout);
        if (xorpack_live_refresh(live, &fresh, &error))
            fprintf(stderr, "%s\n", error.message), sound = false;
    }
    xorpack_live_close(live);
    return !sound;
}
