#include "pipeline/release/image.h"

#include "merge/image.h"
#include "merge/view.h"

static xorpack_status open_shipped(struct stored *file, const char *path, xorpack_error *error) {
    TRY(stored_open(file, path, error));
    if (file->index.kind == FILE_BUNDLE) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "%s is an image; publish the bundle that it was unpacked from",
                     file->name.text);
}

xorpack_status generation_files_open(struct generation_files *files, const char *bundle,
                                     const char *patch, xorpack_error *error) {
    files->patched = false;
    TRY(open_shipped(&files->bundle, bundle, error));
    TRY(stored_require_filter(&files->bundle, error));
    files->patched = patch != NULL;
    return patch ? open_shipped(&files->patch, patch, error) : XORPACK_OK;
}

void generation_files_close(struct generation_files *files) {
    stored_close(&files->bundle);
    if (files->patched) stored_close(&files->patch);
}

xorpack_status generation_unpack(const struct generation_files *files, struct staged_file *into,
                                 unsigned threads, xorpack_error *error) {
    return image_write(&files->bundle, files->patched ? &files->patch : NULL, into, threads, error);
}

xorpack_status image_check(const char *path, const struct generation *wanted, unsigned threads,
                           bool *right, xorpack_error *error) {
    struct stored image;
    struct generation found = {0};
    xorpack_status status = stored_open(&image, path, error);
    if (!status) generation_describe(&found, &image.index);
    *right = id_equal(found.content, wanted->content) && image.index.kind == FILE_IMAGE;
    if (*right) status = file_check_all(&image, threads, error);
    stored_close(&image);
    if (status) *right = false;
    return status == XORPACK_ERROR_IO || status == XORPACK_ERROR_MEMORY ? status : XORPACK_OK;
}
