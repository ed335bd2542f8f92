/* plain_reader's interface over libxorpack. It needs nothing else, so it is easy to cross-build.
 * Exits 1 if a batch and a single query disagree. */
#include "formats/query/xorpack.h"

#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 1000 };

int main(int argc, char **argv) {
    xorpack *set;
    xorpack_error error = {.size = sizeof error};
    if (xorpack_open(&set, argc == 2 ? argv[1] : NULL, NULL, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    xorpack_info info = {.size = sizeof info};
    xorpack_describe(set, &info);
    puts(info.content_id);

    static char *keys[BATCH];
    static size_t rooms[BATCH], lengths[BATCH];
    bool answers[BATCH], agree = true;
    while (!feof(stdin) && !ferror(stdin)) {
        size_t count = 0;
        for (ssize_t size;
             count < BATCH && (size = getline(keys + count, rooms + count, stdin)) > 0; count++)
            lengths[count] = (size_t)size - (keys[count][size - 1] == '\n');
        xorpack_may_contain_many(set, (const char *const *)keys, lengths, count, answers);
        for (size_t i = 0; i < count; i++) {
            agree &= answers[i] == xorpack_may_contain(set, keys[i], lengths[i]);
            bool valid = xorpack_key_valid(set, keys[i], lengths[i]);
            puts(answers[i] ? "maybe" : valid ? "no" : "rejected");
        }
    }
    xorpack_close(set);
    return !agree;
}
