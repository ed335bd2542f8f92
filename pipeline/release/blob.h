/* Files that are named by the BLAKE2b-256 digest of their bytes. */
#pragma once

#include "formats/io/staged.h"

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
xorpack_status digest_add_file(struct digest *digest, int fd, const char *name,
                               xorpack_error *error);
bool digest_matches(const struct digest *digest, const struct blob *blob);

/* Hands a file to `take`, a piece at a time, from an offset to its end or to a failure. */
typedef xorpack_status taker(void *context, const void *bytes, size_t size, xorpack_error *error);
xorpack_status file_feed(int fd, const char *name, uint64_t offset, taker *take, void *context,
                         xorpack_error *error);

struct blob blob_of_bytes(const void *bytes, size_t size, enum blob_kind kind);

/* Refuses a file whose path ends in the name of another blob of that kind. */
xorpack_status blob_of_file(struct blob *blob, int fd, const char *path, enum blob_kind kind,
                            xorpack_error *error);

/* False unless the name is a digest and this kind's extension, and so cannot lead elsewhere. */
bool blob_parse(struct blob *blob, const char *name, uint64_t size, enum blob_kind kind);

/* Whether the name is that of a blob, or of a temporary file for one. */
bool blob_owns_name(const char *name);

/* Finds out whether the directory has it, with every byte right. */
xorpack_status blob_check(const char *directory, const struct blob *blob, bool *intact,
                          xorpack_error *error);

/* Copies an open file, which must still be that blob. */
xorpack_status blob_copy(struct staged_file *into, const struct blob *blob, int fd,
                         const char *name, xorpack_error *error);
