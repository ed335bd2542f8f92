#include "pipeline/guard.h"

#include "formats/bundle/stored.h"
#include "formats/source/saved.h"
#include "merge/output.h"
#include "pipeline/progress.h"
#include "pipeline/report.h"

#include <stdlib.h>

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

void guard_inputs(const char *path, const struct input_list *inputs) {
    struct stat output;
    if (stat(path, &output) || !S_ISREG(output.st_mode)) return;
    for (size_t i = 0; i < inputs->count; i++)
        if (same_file(&output, &inputs->files[i].status))
            fatal(EXIT_REFUSED,
                  "%s is also an input, and an input is never overwritten; write elsewhere",
                  show(path).text);
}

/* Returns how many bytes it has, up to the size of `head`: 0 if there is no such file. */
static size_t read_head(const char *path, char head[SAVED_HEADER_SIZE]) {
    struct stat status;
    if (stat(path, &status)) return 0;
    if (!S_ISREG(status.st_mode))
        fatal(EXIT_REFUSED, "%s is not a regular file, so it is not replaced", show(path).text);
    return read_start(path, head, SAVED_HEADER_SIZE);
}

void guard_foreign(const char *path, enum product product, bool force) {
    static const char *const names[] = {"an xorpack bundle or image", "a file of saved hashes",
                                        "an xorpack report"};
    char head[SAVED_HEADER_SIZE] = {0};
    if (!strcmp(path, "-"))
        fatal(EXIT_REFUSED, "%s cannot go to stdout; name a file", names[product]);
    size_t size = force ? 0 : read_head(path, head);
    enum file_kind kind = file_kind_of(head, size);
    bool ours = product == PRODUCT_FILTER ? kind == FILE_BUNDLE || kind == FILE_IMAGE
                : product == PRODUCT_HASHES
                    ? kind == FILE_HASHES
                    : !strncmp(head, REPORT_OPENING, strlen(REPORT_OPENING));
    if (size && !ours)
        fatal(EXIT_REFUSED, "%s exists and is not %s; --force replaces it", show(path).text,
              names[product]);
}

static uint64_t keys_in(const char *path) {
    char head[SAVED_HEADER_SIZE];
    size_t size = read_head(path, head);
    struct saved_header saved;
    if (!size) return 0;
    if (file_kind_of(head, size) == FILE_HASHES)
        return saved_header_decode(&saved, (struct text){head, size}, path, NULL)
                   ? 0
                   : saved.sums.tally.count;
    struct stored old;
    xorpack_error error;
    xorpack_status status = stored_open(&old, path, &error);
    if (status == XORPACK_ERROR_IO || status == XORPACK_ERROR_MEMORY ||
        status == XORPACK_ERROR_VERSION)
        fatal_error(&error);
    uint64_t keys = status ? 0 : old.index.members.count;
    stored_close(&old);
    return keys;
}

void guard_emptying(const char *path, uint64_t keys, bool force) {
    uint64_t before = keys || force ? 0 : keys_in(path);
    if (before)
        fatal(EXIT_REFUSED,
              "the new set is empty, and %s holds %s keys; check the input, or replace it with "
              "--force",
              show(path).text, figure_count(before).text);
}

void guard_distinct(const char *a, const char *b) {
    if (!a || !b) return;
    struct stat first, second;
    bool same = !stat(a, &first) && !stat(b, &second) && same_file(&first, &second);
    char *a_directory = directory_of(a), *b_directory = directory_of(b);
    same |= !strcmp(basename(a), basename(b)) && !stat(a_directory, &first) &&
            !stat(b_directory, &second) && same_file(&first, &second);
    free(a_directory);
    free(b_directory);
    if (same) fatal(EXIT_REFUSED, "%s is named for two outputs", show(a).text);
}
