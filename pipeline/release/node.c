#include "pipeline/release/node.h"

#include "pipeline/release/download.h"
#include "pipeline/release/image.h"
#include "pipeline/release/manifest_json.h"

#include <stdlib.h>
#include <time.h>

enum { NODE_KEEPS = 2 }; /* so that a rollback needs no download */

static xorpack_status read_state(const char *directory, struct manifest *state,
                                 xorpack_error *error) {
    xorpack_status status = manifest_read(state, path_join(directory, STATE_FILE).text, error);
    return status == XORPACK_ERROR_NOT_FOUND ? XORPACK_OK : status;
}

static xorpack_status write_state(const struct directory *directory, const struct manifest *state,
                                  xorpack_error *error) {
    char *text = manifest_encode(state);
    if (!text) return error_no_memory(error);
    xorpack_status status = directory_write(directory, STATE_FILE, text, error);
    free(text);
    return status;
}

/* Adds the mirror's live generation to the state. */
static xorpack_status accept_offer(const struct sync_options *options, struct mirror *mirror,
                                   struct manifest *state, xorpack_error *error) {
    struct manifest offer;
    struct signature signature;
    TRY(mirror_read_release(mirror, &options->ring, &signature, &offer, error));
    TRY(acceptance_check(&options->acceptance, state, &offer, (uint64_t)time(NULL), error));
    snprintf(state->name, sizeof state->name, "%s", offer.name);
    manifest_advance(state, offer.generations[0], NODE_KEEPS);
    return XORPACK_OK;
}

static xorpack_status replace_image(const struct directory *directory,
                                    const struct generation *generation, unsigned threads,
                                    xorpack_error *error) {
    struct path bundle = path_join(directory->path, generation->bundle.name);
    struct path patch = path_join(directory->path, generation->patch.name);
    struct generation_files files;
    struct staged_file image = {0};
    xorpack_status status = generation_files_open(
        &files, bundle.text, *generation->patch.name ? patch.text : NULL, error);
    if (!status) status = directory_stage(directory, IMAGE_FILE, &image, error);
    if (!status) status = generation_unpack(&files, &image, threads, error);
    if (!status) status = staged_commit(&image, error);
    staged_close(&image);
    generation_files_close(&files);
    return status;
}

static bool is_kept(const void *state, const char *name) { return manifest_has_file(state, name); }

static xorpack_status sync_locked(const struct sync_options *options,
                                  const struct directory *directory, struct mirror *mirror,
                                  struct sync_result *result, xorpack_error *error) {
    struct manifest *state = &result->state;
    TRY(read_state(directory->path, state, error));
    const struct generation held = state->generations[0], *wanted = state->generations;
    TRY(accept_offer(options, mirror, state, error));

    /* Pruning comes first, so that a full disk has room for the download. */
    directory_prune(directory, is_kept, state);

    /* The image itself is asked, not the state, so that one that is lost or damaged is made again.
     */
    bool right;
    TRY(image_check(path_join(directory->path, IMAGE_FILE).text, wanted, options->threads, &right,
                    error));
    if (!right) TRY(download(mirror, &wanted->bundle, directory, error));
    if (!right && *wanted->patch.name) TRY(download(mirror, &wanted->patch, directory, error));

    /* The state goes before the image, so that no crash opens the node to a replay. */
    if (!right || wanted->number != held.number || wanted->time != held.time)
        TRY(write_state(directory, state, error));
    if (right) return XORPACK_OK;
    result->swapped = true;
    return replace_image(directory, wanted, options->threads, error);
}

xorpack_status node_sync(const struct sync_options *options, struct mirror *mirror,
                         struct sync_result *result, xorpack_error *error) {
    *result = (struct sync_result){0};
    bool is_release;
    TRY(directory_has(options->directory, SIGNATURE_FILE, &is_release, error));
    if (is_release)
        return error_set(error, XORPACK_ERROR_ARGUMENT,
                         "%s is a release directory; give the node one of its own",
                         show(options->directory).text);
    TRY(directory_create(options->directory, error));

    struct directory directory = {.path = options->directory, .notify = options->notify};
    xorpack_status status = directory_lock(&directory, IMAGE_FILE, error);
    if (!status) status = sync_locked(options, &directory, mirror, result, error);
    directory_unlock(&directory);
    return status;
}
