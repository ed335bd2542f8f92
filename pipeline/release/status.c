#include "pipeline/release/status.h"

#include "formats/bundle/stored.h"
#include "pipeline/release/directory.h"
#include "pipeline/release/manifest_json.h"
#include "pipeline/release/mirror.h"

static xorpack_status read_release(struct status *status, const char *directory,
                                   const struct keyring *ring, xorpack_error *error) {
    struct signature signature;
    TRY(mirror_read_release(&(struct mirror){.place = directory}, ring, &signature,
                            &status->manifest, error));
    status->signer = key_id_show(signature.of_manifest.id);
    status->since = generation_first_signed(status->manifest.generations);
    return XORPACK_OK;
}

/* The state is written before the image, so after a failed sync it is a step ahead. */
static xorpack_status find_served(struct status *status, const struct stored *image,
                                  xorpack_error *error) {
    struct manifest *state = &status->manifest;
    struct generation served;
    struct stat file;
    if (fstat(image->fd, &file)) return error_from_errno(error, "read", IMAGE_FILE);
    status->since = (uint64_t)file.st_mtime;
    generation_describe(&served, &image->index);
    if (id_equal(served.content, state->generations[0].content)) return XORPACK_OK;
    if (state->count < 2 || !id_equal(served.content, state->generations[1].content))
        return error_set(error, XORPACK_ERROR_DAMAGED,
                         "%s is none of the generations in " STATE_FILE "; sync again",
                         image->name.text);
    status->pending = state->generations[0].number;
    state->generations[0] = state->generations[1];
    state->count = 1;
    return XORPACK_OK;
}

static xorpack_status read_node(struct status *status, const char *directory,
                                xorpack_error *error) {
    TRY(manifest_read(&status->manifest, path_join(directory, STATE_FILE).text, error));
    struct stored image;
    xorpack_status outcome = stored_open(&image, path_join(directory, IMAGE_FILE).text, error);
    if (!outcome) outcome = find_served(status, &image, error);
    stored_close(&image);
    return outcome;
}

xorpack_status status_read(struct status *status, const char *directory, const struct keyring *ring,
                           xorpack_error *error) {
    bool is_release;
    *status = (struct status){0};
    TRY(directory_has(directory, SIGNATURE_FILE, &is_release, error));
    if (is_release) return read_release(status, directory, ring, error);
    TRY(directory_has(directory, STATE_FILE, &status->is_node, error));
    if (status->is_node) return read_node(status, directory, error);
    return error_set(error, XORPACK_ERROR_NOT_FOUND, "%s holds neither a release nor a node",
                     show(directory).text);
}
