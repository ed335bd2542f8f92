/* query FILE KEY...: prints "maybe" or "no" for each key. */
#include <stdio.h>
#include <string.h>
#include <xorpack.h>

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: query FILE KEY...\n", stderr);
        return 2;
    }
    xorpack *set;
    xorpack_error error = {.size = sizeof error};
    if (xorpack_open(&set, argv[1], NULL, &error) != XORPACK_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    for (int i = 2; i < argc; i++)
        puts(xorpack_may_contain(set, argv[i], strlen(argv[i])) ? "maybe" : "no");
    xorpack_close(set);
    return 0;
}
