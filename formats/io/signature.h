/* The first bytes of every file that xorpack writes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each kind of file has versions of its own. */
enum { SIGNATURE_SIZE = 12, PRELUDE_SIZE = 16 /* signature, then version */ };

enum file_kind {
    FILE_FOREIGN,
    FILE_BUNDLE, /* a patch too */
    FILE_IMAGE,
    FILE_UNZSTDED, /* what zstd -d makes of a bundle */
    FILE_HASHES,
    FILE_KINDS,
};

enum file_kind file_kind_of(const void *head, size_t size);
const char *file_signature(enum file_kind kind);
void prelude_encode(uint8_t prelude[PRELUDE_SIZE], enum file_kind kind, unsigned version);
