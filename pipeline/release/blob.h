/* Files that are named by the BLAKE2b-256 digest of their bytes. */
#pragma once

#include "merge/output.h"

#include <sodium.h>

enum { DIGEST_DIGITS = 2 * crypto_generichash_BYTES };
enum blob_kind { BLOB_MANIFEST, BLOB_BUNDLE, BLOB_PATCH, BLOB_IMAGE, BLOB_KINDS };

struct blob {
    char name[DIGEST_DIGITS + sizeof ".patch"]; /* empty for none */
    uint64_t size;
};

struct digest {
    crypto_generichash_state state;
    uint64_t size;
};

void digest_begin(struct digest *digest);
void digest_add(struct digest *digest, const void *bytes, size_t size);
bool digest_matches(const struct digest *digest, const struct blob *blob);

/* Takes the next bytes of a file, and returns false if it wants no more. */
typedef bool taker(void *context, const void *bytes, size_t size);
void file_feed(int fd, const char *name, uint64_t offset, taker *take, void *context);
void digest_add_file(struct digest *digest, int fd, const char *name);

struct blob blob_of_bytes(const void *bytes, size_t size, enum blob_kind kind);
struct blob blob_of_file(int fd, const char *name, enum blob_kind kind);

/* False unless the name is a digest and this kind's extension, and so cannot lead elsewhere. */
bool blob_parse(struct blob *blob, const char *name, uint64_t size, enum blob_kind kind);

/* Whether the name is that of a blob, or of a temporary file for one. */
bool blob_owns_name(const char *name);

/* Whether the directory has it, with every byte right. */
bool blob_intact(const char *directory, const struct blob *blob);

/* Copies an open file into the directory, unless it is there already. */
void blob_store(const char *directory, const struct blob *blob, int fd, const char *name);
