#include "pipeline/release/blob.h"

#include "formats/io/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { READ_STEP = 256 << 10 };

static const char *const extensions[BLOB_KINDS] = {".json", ".xpkz", ".patch", ".xpk"};

void digest_begin(struct digest *digest) {
    crypto_generichash_init(&digest->state, NULL, 0, crypto_generichash_BYTES);
    digest->size = 0;
}

void digest_add(struct digest *digest, const void *bytes, size_t size) {
    crypto_generichash_update(&digest->state, bytes, size);
    digest->size += size;
}

static struct blob digest_end(struct digest *digest, const char *extension) {
    struct blob blob = {.size = digest->size};
    uint8_t bytes[crypto_generichash_BYTES];
    crypto_generichash_final(&digest->state, bytes, sizeof bytes);
    sodium_bin2hex(blob.name, sizeof blob.name, bytes, sizeof bytes);
    snprintf(blob.name + DIGEST_DIGITS, sizeof blob.name - DIGEST_DIGITS, "%s", extension);
    return blob;
}

bool digest_matches(const struct digest *digest, const struct blob *blob) {
    struct digest copy = *digest;
    return copy.size == blob->size &&
           !memcmp(digest_end(&copy, "").name, blob->name, DIGEST_DIGITS);
}

xorpack_status file_feed(int fd, const char *name, uint64_t offset, taker *take, void *context,
                         xorpack_error *error) {
    void *piece = malloc(READ_STEP);
    xorpack_status status = piece ? XORPACK_OK : error_no_memory(error);
    while (!status) {
        ssize_t got = read_fully(fd, piece, READ_STEP, offset);
        if (!got) break;
        status = got < 0 ? error_from_errno(error, "read", name)
                         : take(context, piece, (size_t)got, error);
        offset += (size_t)got;
    }
    free(piece);
    return status;
}

static xorpack_status take_into_digest(void *digest, const void *bytes, size_t size,
                                       xorpack_error *error) {
    (void)error;
    digest_add(digest, bytes, size);
    return XORPACK_OK;
}

xorpack_status digest_add_file(struct digest *digest, int fd, const char *name,
                               xorpack_error *error) {
    return file_feed(fd, name, 0, take_into_digest, digest, error);
}

struct blob blob_of_bytes(const void *bytes, size_t size, enum blob_kind kind) {
    struct digest digest;
    digest_begin(&digest);
    digest_add(&digest, bytes, size);
    return digest_end(&digest, extensions[kind]);
}

xorpack_status blob_of_file(struct blob *blob, int fd, const char *path, enum blob_kind kind,
                            xorpack_error *error) {
    struct digest digest;
    digest_begin(&digest);
    TRY(digest_add_file(&digest, fd, path, error));
    *blob = digest_end(&digest, extensions[kind]);

    /* A patch's base is taken from the release directory, where others may be able to write. */
    struct blob named;
    if (blob_parse(&named, basename(path), blob->size, kind) && strcmp(named.name, blob->name) != 0)
        return error_set(error, XORPACK_ERROR_DAMAGED,
                         "%s is damaged: it does not have the digest in its name", show(path).text);
    return XORPACK_OK;
}

static bool starts_with_digest(const char *name) {
    return strspn(name, "0123456789abcdef") == DIGEST_DIGITS;
}

bool blob_parse(struct blob *blob, const char *name, uint64_t size, enum blob_kind kind) {
    if (!starts_with_digest(name) || strcmp(name + DIGEST_DIGITS, extensions[kind]) != 0)
        return false;
    snprintf(blob->name, sizeof blob->name, "%s", name);
    blob->size = size;
    return size > 0;
}

bool blob_owns_name(const char *name) {
    name += strspn(name, ".");
    for (int kind = 0; starts_with_digest(name) && kind < BLOB_KINDS; kind++)
        if (!strncmp(name + DIGEST_DIGITS, extensions[kind], strlen(extensions[kind]))) return true;
    return false;
}

xorpack_status blob_check(const char *directory, const struct blob *blob, bool *intact,
                          xorpack_error *error) {
    struct path path = path_format("%s/%s", directory, blob->name);
    *intact = false;
    int fd = open_to_read(path.text, O_NONBLOCK);
    if (fd < 0) return errno == ENOENT ? XORPACK_OK : error_from_errno(error, "open", path.text);
    struct digest digest;
    digest_begin(&digest);
    xorpack_status status = digest_add_file(&digest, fd, path.text, error);
    close(fd);
    *intact = digest_matches(&digest, blob);
    return status;
}

struct copy {
    struct digest digest;
    struct staged_file *into;
};

static xorpack_status take_into_copy(void *context, const void *bytes, size_t size,
                                     xorpack_error *error) {
    struct copy *copy = context;
    digest_add(&copy->digest, bytes, size);
    return staged_append(copy->into, bytes, size, error);
}

xorpack_status blob_copy(struct staged_file *into, const struct blob *blob, int fd,
                         const char *name, xorpack_error *error) {
    struct copy copy = {.into = into};
    digest_begin(&copy.digest);
    TRY(file_feed(fd, name, 0, take_into_copy, &copy, error));
    if (digest_matches(&copy.digest, blob)) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_DAMAGED, "%s changed while it was being published",
                     show(name).text);
}
