#include "pipeline/release/mirror.h"

#include "formats/io/system.h"
#include "pipeline/release/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_PAUSE_MS = 250, MAX_DOUBLINGS = 7 };

void mirror_open(struct mirror *mirror, const char *location, const struct network *network) {
    *mirror = (struct mirror){.place = location, .max_retries = network->retries};
    if (!strstr(location, "://")) return;
    if (strncasecmp(location, "http://", 7) != 0 && strncasecmp(location, "https://", 8) != 0)
        fatal(EXIT_REFUSED, "a release comes from a directory, http:// or https://, not %s://",
              show_bytes(location, strcspn(location, ":")).text);
    mirror->http = http_open(location, network->timeout, network->ca_file);
    mirror->place = http_place(mirror->http);
}

void mirror_close(struct mirror *mirror) { http_close(mirror->http); }

/* At random within a factor of two, so that nodes that failed together do not return together. */
static void back_off(unsigned failures) {
    uint32_t least = (uint32_t)FIRST_PAUSE_MS << min_u64(failures, MAX_DOUBLINGS);
    uint32_t pause = least + randombytes_uniform(least);
    struct timespec left = {pause / 1000, pause % 1000 * 1000000L};
    while (nanosleep(&left, &left) && errno == EINTR) continue;
}

/* `exact`: the file should have as many bytes as the receiver's limit. */
static void fetch_from_server(struct mirror *mirror, const char *file, struct receiver *receiver,
                              bool exact) {
    uint64_t furthest = receiver->size;
    for (unsigned failures = 0;; mirror->retries++) {
        uint64_t before = receiver->received;
        enum outcome outcome = http_get(mirror->http, file, receiver);
        mirror->received += receiver->received - before;
        if (outcome == FETCH_ENDED ||
            (exact ? receiver->size == receiver->limit : outcome == FETCH_UNSURE))
            return;
        /* A link that breaks often is worth keeping up with while it gets somewhere. */
        if (exact && receiver->size > furthest + receiver->limit / 100)
            furthest = receiver->size, failures = 0;
        if (outcome == FETCH_HOPELESS || failures == mirror->max_retries)
            fatal(EXIT_SYSTEM, "cannot fetch %s/%s: %s", show(mirror->place).text, file,
                  show(http_failure(mirror->http)).text);
        if (!exact) receiver_clear(receiver); /* it may be another file by now */
        back_off(failures++);
    }
}

static void fetch(struct mirror *mirror, const char *file, struct receiver *receiver, bool exact) {
    if (mirror->http) {
        fetch_from_server(mirror, file, receiver, exact);
        return;
    }
    struct path path = path_join(mirror->place, file);
    uint64_t before = receiver->received;
    int fd = open_to_read(path.text, O_NONBLOCK);
    if (fd < 0) fatal_errno("open", path.text);
    file_feed(fd, path.text, receiver->size, receiver_take, receiver);
    close(fd);
    mirror->received += receiver->received - before;
}

static _Noreturn void refuse_file(const struct mirror *mirror, const char *file,
                                  const struct receiver *receiver) {
    struct shown path = show(path_join(mirror->place, file).text);
    if (receiver->overran)
        fatal(EXIT_REFUSED, "%s goes on past the %" PRIu64 " bytes that it may have", path.text,
              receiver->limit);
    if (receiver->size < receiver->limit)
        fatal(EXIT_REFUSED, "%s is cut short: it has %" PRIu64 " bytes of %" PRIu64, path.text,
              receiver->size, receiver->limit);
    fatal(EXIT_REFUSED, "%s is damaged: it does not have the digest that was signed", path.text);
}

struct text_receiver {
    struct receiver receiver;
    char *text;
};

static void text_append(struct receiver *receiver, const void *bytes, size_t size) {
    memcpy(((struct text_receiver *)receiver)->text + receiver->size, bytes, size);
}

static void text_clear(struct receiver *receiver) {
    memset(((struct text_receiver *)receiver)->text, 0, receiver->size);
}

static struct text_receiver fetch_text(struct mirror *mirror, const char *file, uint64_t limit,
                                       bool exact) {
    struct text_receiver into = {{.limit = limit, .append = text_append, .clear = text_clear},
                                 allocate(limit + 1, 1)};
    fetch(mirror, file, &into.receiver, exact);
    if (into.receiver.overran) refuse_file(mirror, file, &into.receiver);
    return into;
}

struct signature mirror_read_signature(struct mirror *mirror, const struct keyring *ring) {
    struct signature signature;
    char *text = fetch_text(mirror, SIGNATURE_FILE, MAX_SIGNATURE_FILE, false).text;
    signature_parse(&signature, text, path_join(mirror->place, SIGNATURE_FILE).text, ring);
    free(text);
    return signature;
}

void mirror_read_manifest(struct mirror *mirror, const struct signature *signature,
                          struct manifest *manifest) {
    const struct blob *blob = &signature->manifest;
    struct path path = path_join(mirror->place, blob->name);
    if (blob->size > MAX_MANIFEST)
        fatal(EXIT_REFUSED, "%s is too large for a manifest", show(path.text).text);
    struct text_receiver got = fetch_text(mirror, blob->name, blob->size, true);
    if (strcmp(blob_of_bytes(got.text, got.receiver.size, BLOB_MANIFEST).name, blob->name) != 0)
        refuse_file(mirror, blob->name, &got.receiver);
    if (signature->signer)
        signature_check(signature, got.text, got.receiver.size,
                        path_join(mirror->place, SIGNATURE_FILE).text);
    manifest_decode(manifest, got.text, got.receiver.size, path.text);
    free(got.text);
}

/* Never synced to disk: a blob is digested again before each use, which finds what a power cut did
 * to it, and the image should have the disk to itself. */
struct part {
    struct receiver receiver;
    struct digest digest;
    char *path;
    int fd;
};

static void part_append(struct receiver *receiver, const void *bytes, size_t size) {
    struct part *part = (struct part *)(void *)receiver;
    digest_add(&part->digest, bytes, size);
    write_vector(part->fd, part->path, receiver->size, &(struct iovec){(void *)bytes, size}, 1);
}

static void part_clear(struct receiver *receiver) {
    struct part *part = (struct part *)(void *)receiver;
    if (TEMP_FAILURE_RETRY(ftruncate(part->fd, 0))) fatal_errno("write", part->path);
    digest_begin(&part->digest);
}

static bool part_complete(struct part *part, struct mirror *mirror, const struct blob *blob) {
    if (part->receiver.size < blob->size) fetch(mirror, blob->name, &part->receiver, true);
    return !part->receiver.overran && digest_matches(&part->digest, blob);
}

void mirror_download(struct mirror *mirror, const struct blob *blob, const char *directory) {
    if (blob_intact(directory, blob)) return;
    struct path path = path_join(directory, blob->name);
    struct part part = {
        .receiver = {.limit = blob->size, .append = part_append, .clear = part_clear},
        .path = format("%s.part", path.text)};
    part.fd = (int)TEMP_FAILURE_RETRY(open(part.path, O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (part.fd < 0) fatal_errno("create", part.path);
    digest_begin(&part.digest);
    digest_add_file(&part.digest, part.fd, part.path);
    part.receiver.size = part.digest.size;

    uint64_t inherited = part.receiver.size, retries = mirror->retries;
    bool whole = part_complete(&part, mirror, blob);
    if (!whole && (inherited || mirror->retries > retries)) {
        receiver_clear(&part.receiver); /* the fault may be in how the pieces were joined */
        whole = part_complete(&part, mirror, blob);
    }
    if (!whole) {
        fatal_remember(part.path);
        refuse_file(mirror, blob->name, &part.receiver);
    }
    if (close(part.fd) && errno != EINTR) fatal_errno("write", part.path);
    if (TEMP_FAILURE_RETRY(rename(part.path, path.text))) fatal_errno("replace", path.text);
    free(part.path);
}
