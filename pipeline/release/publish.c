#include "pipeline/release/publish.h"

#include "merge/view.h"
#include "pipeline/release/image.h"

#include <stdio.h>

struct publication {
    const struct publish_options *options;
    struct publisher publisher;
    struct generation_files files;
    struct generation candidate;
};

static xorpack_status name_files(struct publication *publication, xorpack_error *error) {
    const struct publish_options *options = publication->options;
    const struct generation_files *files = &publication->files;
    struct generation *candidate = &publication->candidate;
    TRY(blob_of_file(&candidate->bundle, files->bundle.fd, options->bundle, BLOB_BUNDLE, error));
    if (!files->patched) return XORPACK_OK;
    return blob_of_file(&candidate->patch, files->patch.fd, options->patch, BLOB_PATCH, error);
}

static xorpack_status settle_name(struct publisher *publisher, const char *name,
                                  xorpack_error *error) {
    struct manifest *live = &publisher->manifest;
    if (!live->count) snprintf(live->name, sizeof live->name, "%s", name ? name : "default");
    if (!name || !strcmp(name, live->name)) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "%s holds the set '%s', not '%s'; give each set its own directory",
                     show(publisher->directory.path).text, live->name, name);
}

/* `path` is the filter as nodes will serve it. All of it is read, so that no damage is signed. */
static xorpack_status pass_gates(struct publication *publication, const struct stored *filter,
                                 const char *path, xorpack_error *error) {
    const struct publish_options *options = publication->options;
    generation_describe(&publication->candidate, &filter->index);
    TRY(gates_check_figures(&options->gates, &publication->candidate,
                            &publication->publisher.manifest, error));
    TRY(file_check_all(filter, options->threads, error));
    return gates_check_lists(&options->gates, path, options->threads, error);
}

static xorpack_status pass_gates_as_image(struct publication *publication, const char *path,
                                          xorpack_error *error) {
    struct stored image;
    xorpack_status status = stored_open(&image, path, error);
    if (!status) status = pass_gates(publication, &image, path, error);
    stored_close(&image);
    return status;
}

/* The image is never committed. */
static xorpack_status pass_gates_patched(struct publication *publication, xorpack_error *error) {
    struct path path = path_join(publication->publisher.directory.path, IMAGE_FILE);
    unsigned threads = publication->options->threads;
    struct staged_file image;
    xorpack_status status = staged_open(&image, path.text, 0600, error);
    if (!status) status = generation_unpack(&publication->files, &image, threads, error);
    if (!status) status = pass_gates_as_image(publication, image.hidden.text, error);
    staged_close(&image);
    return status;
}

static xorpack_status store(const struct directory *directory, const struct blob *blob, int fd,
                            const char *path, xorpack_error *error) {
    bool intact;
    TRY(blob_check(directory->path, blob, &intact, error));
    if (intact) return XORPACK_OK;
    struct staged_file file;
    xorpack_status status = directory_stage(directory, blob->name, &file, error);
    if (!status) status = blob_copy(&file, blob, fd, path, error);
    if (!status) status = staged_commit(&file, error);
    staged_close(&file);
    return status;
}

static xorpack_status publish_locked(struct publication *publication, struct published *result,
                                     xorpack_error *error) {
    const struct publish_options *options = publication->options;
    const struct generation_files *files = &publication->files;
    struct publisher *publisher = &publication->publisher;
    struct generation *candidate = &publication->candidate;
    TRY(settle_name(publisher, options->name, error));
    TRY(name_files(publication, error));
    if (options->overrides) candidate->overrides = id_of_text(options->overrides);
    if (files->patched) TRY(pass_gates_patched(publication, error));
    else TRY(pass_gates(publication, &files->bundle, options->bundle, error));

    publisher_make_room(publisher, candidate);
    const struct directory *directory = &publisher->directory;
    TRY(store(directory, &candidate->bundle, files->bundle.fd, options->bundle, error));
    if (files->patched)
        TRY(store(directory, &candidate->patch, files->patch.fd, options->patch, error));
    return publisher_commit(publisher, *candidate, options->keep, result, error);
}

xorpack_status publish(const struct publish_options *options, struct published *result,
                       xorpack_error *error) {
    struct publication publication = {.options = options};
    xorpack_status status =
        generation_files_open(&publication.files, options->bundle, options->patch, error);
    if (!status) status = publisher_open(&publication.publisher, &options->signing, error);
    if (!status) status = publish_locked(&publication, result, error);
    publisher_close(&publication.publisher);
    generation_files_close(&publication.files);
    return status;
}
