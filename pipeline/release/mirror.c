#include "pipeline/release/mirror.h"

#include "formats/io/system.h"
#include "pipeline/release/directory.h"
#include "pipeline/release/manifest_json.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

enum {
    FIRST_PAUSE_MS = 250,
    MAX_DOUBLINGS = 7,
    MAX_RETRY_AFTER = 300, /* seconds; a longer wait is left to the next run */
};

static bool has_prefix(const char *text, const char *prefix) {
    return !strncasecmp(text, prefix, strlen(prefix));
}

xorpack_status mirror_open(struct mirror *mirror, const char *location,
                           const struct network *network, xorpack_error *error) {
    *mirror = (struct mirror){.place = location, .max_retries = network->retries};
    if (has_prefix(location, "http://") || has_prefix(location, "https://")) {
        TRY(http_open(&mirror->http, location, network->timeout, network->ca_file, error));
        mirror->place = http_place(mirror->http);
        return XORPACK_OK;
    }
    /* A mistyped URL is not shown, since it may hold a password or a token. */
    bool like_a_url = strpbrk(location, ":@?") && access(location, F_OK);
    if (!like_a_url) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "the source is no directory, and does not start with http:// or https://");
}

void mirror_close(struct mirror *mirror) { http_close(mirror->http); }

/* At random within a factor of two, so that nodes that failed together do not return together. */
static void back_off(unsigned failures, uint64_t retry_after) {
    uint32_t least = (uint32_t)FIRST_PAUSE_MS << min_u64(failures, MAX_DOUBLINGS);
    uint64_t pause = max_u64(least, 1000 * retry_after) + randombytes_uniform(least);
    struct timespec left = {(time_t)(pause / 1000), (long)(pause % 1000) * 1000000L};
    while (nanosleep(&left, &left) && errno == EINTR) continue;
}

static xorpack_status give_up(const struct mirror *mirror, const char *file,
                              const struct fetch_result *result, xorpack_error *error) {
    struct path wait = path_format(", and asks for a wait of %" PRIu64 " s", result->retry_after);
    return error_set(error, XORPACK_ERROR_IO, "cannot fetch %s/%s: %s%.60s",
                     show(mirror->place).text, file, show(result->cause).text,
                     result->retry_after ? wait.text : "");
}

static xorpack_status fetch_from_server(struct mirror *mirror, const char *file,
                                        struct receiver *receiver, bool exact,
                                        xorpack_error *error) {
    uint64_t furthest = receiver->size;
    for (unsigned failures = 0;; mirror->retries++) {
        struct fetch_result result;
        TRY(http_get(mirror->http, file, receiver, &result, error));
        bool complete = exact ? receiver->size == receiver->limit : result.outcome == FETCH_UNSURE;
        if (complete || result.outcome == FETCH_ENDED) return XORPACK_OK;

        /* A link that breaks often is worth keeping up with while it gets somewhere. */
        if (exact && receiver->size > furthest + receiver->limit / 100) {
            furthest = receiver->size;
            failures = 0;
        }
        if (result.outcome == FETCH_HOPELESS || failures == mirror->max_retries ||
            result.retry_after > MAX_RETRY_AFTER)
            return give_up(mirror, file, &result, error);
        if (!exact) TRY(receiver_clear(receiver, error)); /* it may be another file by now */
        back_off(failures++, result.retry_after);
    }
}

static xorpack_status fetch_from_disk(const char *path, struct receiver *receiver,
                                      xorpack_error *error) {
    int fd = open_to_read(path, O_NONBLOCK);
    if (fd < 0) return error_from_errno(error, "open", path);
    xorpack_status status = file_feed(fd, path, receiver->size, receiver_take, receiver, error);
    close(fd);
    return receiver->overran ? XORPACK_OK : status;
}

xorpack_status mirror_fetch(struct mirror *mirror, const char *file, struct receiver *receiver,
                            bool exact, xorpack_error *error) {
    uint64_t before = receiver->received;
    xorpack_status status =
        mirror->http ? fetch_from_server(mirror, file, receiver, exact, error)
                     : fetch_from_disk(path_join(mirror->place, file).text, receiver, error);
    mirror->received += receiver->received - before;
    return status;
}

struct text_receiver {
    struct receiver receiver;
    char *text; /* zeroed, and a byte longer than the limit */
};

static xorpack_status text_append(struct receiver *receiver, const void *bytes, size_t size,
                                  xorpack_error *error) {
    (void)error;
    memcpy(((struct text_receiver *)receiver)->text + receiver->size, bytes, size);
    return XORPACK_OK;
}

static xorpack_status text_clear(struct receiver *receiver, xorpack_error *error) {
    (void)error;
    memset(((struct text_receiver *)receiver)->text, 0, receiver->size);
    return XORPACK_OK;
}

static struct text_receiver text_receiver_of(char *text, uint64_t limit) {
    return (struct text_receiver){{.limit = limit, .append = text_append, .clear = text_clear},
                                  text};
}

static xorpack_status read_signature(struct mirror *mirror, const struct keyring *ring,
                                     struct signature *signature, xorpack_error *error) {
    struct path name = path_join(mirror->place, SIGNATURE_FILE);
    struct signature_file file = {0};
    struct text_receiver into = text_receiver_of(file.text, MAX_SIGNATURE_FILE);
    TRY(mirror_fetch(mirror, SIGNATURE_FILE, &into.receiver, false, error));
    if (into.receiver.overran) return receiver_refuse(&into.receiver, name.text, error);
    return signature_parse(signature, file.text, name.text, ring, error);
}

static xorpack_status read_manifest(struct mirror *mirror, const struct signature *signature,
                                    char *text, struct manifest *manifest, xorpack_error *error) {
    const struct blob *blob = &signature->manifest;
    struct path name = path_join(mirror->place, blob->name);
    struct text_receiver into = text_receiver_of(text, blob->size);
    TRY(mirror_fetch(mirror, blob->name, &into.receiver, true, error));
    size_t size = into.receiver.size;
    if (into.receiver.overran ||
        strcmp(blob_of_bytes(text, size, BLOB_MANIFEST).name, blob->name) != 0)
        return receiver_refuse(&into.receiver, name.text, error);
    if (signature->signer)
        TRY(signature_check(signature, text, size, path_join(mirror->place, SIGNATURE_FILE).text,
                            error));
    return manifest_decode(manifest, text, size, name.text, error);
}

xorpack_status mirror_read_release(struct mirror *mirror, const struct keyring *ring,
                                   struct signature *signature, struct manifest *manifest,
                                   xorpack_error *error) {
    TRY(read_signature(mirror, ring, signature, error));
    if (signature->manifest.size > MAX_MANIFEST)
        return error_set(error, XORPACK_ERROR_DAMAGED, "%s/%s is too large for a manifest",
                         show(mirror->place).text, signature->manifest.name);
    char *text = calloc(signature->manifest.size + 1, 1);
    if (!text) return error_no_memory(error);
    xorpack_status status = read_manifest(mirror, signature, text, manifest, error);
    free(text);
    return status;
}
