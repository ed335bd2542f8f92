#include "pipeline/build/guard.h"

#include "formats/bundle/stored.h"
#include "formats/io/figures.h"
#include "formats/io/staged.h"
#include "formats/source/saved.h"

struct head {
    char bytes[128];
    size_t size; /* 0 if there is no such file */
};

static xorpack_status read_head(const char *path, struct head *head, xorpack_error *error) {
    struct stat file;
    *head = (struct head){0};
    if (stat(path, &file) || !S_ISREG(file.st_mode)) return XORPACK_OK;
    head->size = sizeof head->bytes;
    return file_read_start(path, head->bytes, &head->size, error);
}

static bool is_product(const struct head *head, enum product product) {
    enum file_kind kind = file_kind_of(head->bytes, head->size);
    if (product == PRODUCT_FILTER) return kind == FILE_BUNDLE || kind == FILE_IMAGE;
    if (product == PRODUCT_HASHES) return kind == FILE_HASHES;
    return !strncmp(head->bytes, REPORT_OPENING, strlen(REPORT_OPENING));
}

xorpack_status guard_output(const char *path, enum product product, bool force,
                            xorpack_error *error) {
    static const char *const names[] = {"an xorpack bundle or image", "a file of saved hashes",
                                        "an xorpack report"};
    if (!strcmp(path, "-"))
        return error_set(error, XORPACK_ERROR_ARGUMENT, "%s cannot go to stdout; name a file",
                         names[product]);
    struct head head = {0};
    if (!force) TRY(read_head(path, &head, error));
    if (head.size && !is_product(&head, product))
        return error_set(error, XORPACK_ERROR_ARGUMENT,
                         "%s exists and is not %s; " SETTING("force") " replaces it",
                         show(path).text, names[product]);
    struct staged_file trial;
    xorpack_status status = staged_open(&trial, path, 0600, error);
    staged_close(&trial);
    return status;
}

xorpack_status guard_shrinking(const char *name, uint64_t before, uint64_t after, bool piped,
                               xorpack_error *error) {
    if (before && !after)
        return error_set(
            error, XORPACK_ERROR_ARGUMENT,
            "the new set is empty, and %s holds %s keys; check the input, or replace it "
            "with " SETTING("force"),
            show(name).text, figure_count(before).text);
    if (piped && 2 * after < before)
        return error_set(
            error, XORPACK_ERROR_ARGUMENT,
            "the pipe gave %s keys, under half of the %s in %s, so its writer may have "
            "died; check that, or replace the set with " SETTING("force"),
            figure_count(after).text, figure_count(before).text, show(name).text);
    return XORPACK_OK;
}

/* A damaged file holds nothing worth guarding. One that we merely cannot read may. */
static xorpack_status count_keys(const char *path, uint64_t *keys, xorpack_error *error) {
    struct head head;
    *keys = 0;
    TRY(read_head(path, &head, error));
    if (!head.size) return XORPACK_OK;
    xorpack_status status;
    if (is_product(&head, PRODUCT_HASHES)) {
        struct saved_header saved;
        status = saved_header_decode(&saved, (struct text){head.bytes, head.size}, path, error);
        if (!status) *keys = saved.sums.tally.count;
    } else {
        struct stored old;
        status = stored_open(&old, path, error);
        if (!status) *keys = old.index.members.count;
        stored_close(&old);
    }
    return status == XORPACK_ERROR_DAMAGED || status == XORPACK_ERROR_FOREIGN ? XORPACK_OK : status;
}

xorpack_status guard_shrinking_file(const char *path, uint64_t after, bool piped,
                                    xorpack_error *error) {
    uint64_t before = 0;
    if (!after || piped) TRY(count_keys(path, &before, error));
    return guard_shrinking(path, before, after, piped, error);
}

static bool name_same_file(const char *a, const char *b) {
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && same_inode(&first, &second);
}

xorpack_status error_output_is_input(const char *output, xorpack_error *error) {
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "%s is also an input, and an input is never overwritten; write elsewhere",
                     show(output).text);
}

xorpack_status guard_input(const char *input, const char *output, xorpack_error *error) {
    return output && name_same_file(input, output) ? error_output_is_input(output, error)
                                                   : XORPACK_OK;
}

xorpack_status guard_distinct(const char *a, const char *b, xorpack_error *error) {
    if (!a || !b || !*a || !*b) return XORPACK_OK;
    bool same_name = !strcmp(basename(a), basename(b)) &&
                     name_same_file(path_directory(a).text, path_directory(b).text);
    if (!same_name && !name_same_file(a, b)) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT, "%s is named for two outputs", show(a).text);
}
