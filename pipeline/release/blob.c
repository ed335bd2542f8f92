#include "pipeline/release/blob.h"

#include "formats/io/system.h"
#include "pipeline/release/files.h"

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

void file_feed(int fd, const char *name, uint64_t offset, taker *take, void *context) {
    void *piece = must_have(malloc(READ_STEP));
    for (ssize_t got; (got = read_fully(fd, piece, READ_STEP, offset)); offset += (size_t)got) {
        if (got < 0) fatal_errno("read", name);
        if (!take(context, piece, (size_t)got)) break;
    }
    free(piece);
}

static bool take_into_digest(void *digest, const void *bytes, size_t size) {
    digest_add(digest, bytes, size);
    return true;
}

void digest_add_file(struct digest *digest, int fd, const char *name) {
    file_feed(fd, name, 0, take_into_digest, digest);
}

struct blob blob_of_bytes(const void *bytes, size_t size, enum blob_kind kind) {
    struct digest digest;
    digest_begin(&digest);
    digest_add(&digest, bytes, size);
    return digest_end(&digest, extensions[kind]);
}

struct blob blob_of_file(int fd, const char *name, enum blob_kind kind) {
    struct digest digest;
    digest_begin(&digest);
    digest_add_file(&digest, fd, name);
    return digest_end(&digest, extensions[kind]);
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

bool blob_intact(const char *directory, const struct blob *blob) {
    struct path path = path_join(directory, blob->name);
    int fd = open_if_present(path.text);
    if (fd < 0) return false;
    struct digest digest;
    digest_begin(&digest);
    digest_add_file(&digest, fd, path.text);
    close(fd);
    return digest_matches(&digest, blob);
}

struct copy {
    struct digest digest;
    struct output output;
};

static bool take_into_copy(void *context, const void *bytes, size_t size) {
    struct copy *copy = context;
    output_append(&copy->output, bytes, size);
    return take_into_digest(&copy->digest, bytes, size);
}

void blob_store(const char *directory, const struct blob *blob, int fd, const char *name) {
    if (blob_intact(directory, blob)) return;
    struct copy copy;
    digest_begin(&copy.digest);
    output_open(&copy.output, path_join(directory, blob->name).text, 0666);
    file_feed(fd, name, 0, take_into_copy, &copy);
    if (!digest_matches(&copy.digest, blob))
        fatal(EXIT_REFUSED, "%s changed while it was being published", show(name).text);
    output_commit(&copy.output);
}
