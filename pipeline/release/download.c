#include "pipeline/release/download.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Never synced to disk: a blob is digested again before each use, which finds what a power cut did
 * to it, and the image should have the disk to itself. */
struct partial {
    struct receiver receiver;
    struct digest digest;
    struct path path;
    int fd;
};

static xorpack_status partial_append(struct receiver *receiver, const void *bytes, size_t size,
                                     xorpack_error *error) {
    struct partial *partial = (struct partial *)(void *)receiver;
    digest_add(&partial->digest, bytes, size);
    return file_write_at(partial->fd, partial->path.text, receiver->size, bytes, size, error);
}

static xorpack_status partial_clear(struct receiver *receiver, xorpack_error *error) {
    struct partial *partial = (struct partial *)(void *)receiver;
    digest_begin(&partial->digest);
    if (TEMP_FAILURE_RETRY(ftruncate(partial->fd, 0)))
        return error_from_errno(error, "write", partial->path.text);
    return XORPACK_OK;
}

static bool is_whole(const struct partial *partial, const struct blob *blob) {
    return !partial->receiver.overran && digest_matches(&partial->digest, blob);
}

static xorpack_status complete(struct partial *partial, struct mirror *mirror,
                               const struct blob *blob, xorpack_error *error) {
    struct receiver *receiver = &partial->receiver;
    digest_begin(&partial->digest);
    TRY(digest_add_file(&partial->digest, partial->fd, partial->path.text, error));
    receiver->size = partial->digest.size;

    uint64_t inherited = receiver->size, retries = mirror->retries;
    if (inherited < blob->size) TRY(mirror_fetch(mirror, blob->name, receiver, true, error));
    bool joined_from_pieces = inherited || mirror->retries > retries;
    if (!is_whole(partial, blob) && joined_from_pieces) {
        TRY(receiver_clear(receiver, error));
        TRY(mirror_fetch(mirror, blob->name, receiver, true, error));
    }
    if (is_whole(partial, blob)) return XORPACK_OK;
    unlink(partial->path.text);
    return receiver_refuse(receiver, path_join(mirror->place, blob->name).text, error);
}

xorpack_status download(struct mirror *mirror, const struct blob *blob,
                        const struct directory *directory, xorpack_error *error) {
    bool intact;
    TRY(blob_check(directory->path, blob, &intact, error));
    if (intact) return XORPACK_OK;

    struct path path = path_join(directory->path, blob->name);
    struct partial partial = {
        .receiver = {.limit = blob->size, .append = partial_append, .clear = partial_clear},
        .path = path_format("%s.part", path.text)};
    const char *name = partial.path.text;
    partial.fd = (int)TEMP_FAILURE_RETRY(open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (partial.fd < 0) return error_from_errno(error, "create", name);
    directory_grant(directory, partial.fd);
    xorpack_status status = complete(&partial, mirror, blob, error);
    if (close(partial.fd) && errno != EINTR && !status)
        return error_from_errno(error, "write", name);
    TRY(status);
    if (TEMP_FAILURE_RETRY(rename(name, path.text)))
        return error_from_errno(error, "replace", path.text);
    return XORPACK_OK;
}
