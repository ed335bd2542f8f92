/* Builds a bundle of the keys on the command line.
 *
 *     cc build.c $(pkg-config --cflags --libs xorpack-build) -o build
 *     ./build names.xpkz alice bob carol
 */
#include <xorpack_build.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: build BUNDLE [KEY]...\n", stderr);
        return 2;
    }
    xorpack_build_options options = {.size = sizeof options, .layout = "ribbon", .bits = 16};
    xorpack_build_summary summary = {.size = sizeof summary};
    xorpack_error error = {.size = sizeof error};
    xorpack_builder *builder;

    xorpack_status status = xorpack_builder_create(&builder, argv[1], &options, &error);
    /* One key a call keeps this short. For speed, pass many thousands at a time. */
    for (int i = 2; !status && i < argc; i++) {
        const uint32_t offsets[] = {0, (uint32_t)strlen(argv[i])};
        status = xorpack_builder_add_packed(builder, XORPACK_MEMBERS, argv[i], offsets, 1, &error);
    }
    if (!status) status = xorpack_builder_finish(builder, &summary, &error);
    xorpack_builder_free(builder);

    if (status) fprintf(stderr, "%s\n", error.message);
    else printf("%" PRIu64 " keys\n", summary.keys);
    return status != XORPACK_OK;
}
