#include "formats/io/signature.h"

#include "shard/bytes.h"

/* A bundle opens with a zstd skippable frame of 8 bytes. No signature can be text. */
static const char signatures[FILE_KINDS][SIGNATURE_SIZE + 1] = {
    [FILE_BUNDLE] = "\x58\x2a\x4d\x18\x08\0\0\0xpkz",
    [FILE_IMAGE] = "\x89XPK\r\n\x1a\0xpki",
    [FILE_UNZSTDED] = "\x89XPK\r\n\x1a\0xpkf",
    [FILE_HASHES] = "\x89XPK\r\n\x1a\0xpkh",
};

const char *file_signature(enum file_kind kind) { return signatures[kind]; }

enum file_kind file_kind_of(const void *head, size_t size) {
    for (enum file_kind kind = FILE_BUNDLE; size >= SIGNATURE_SIZE && kind < FILE_KINDS; kind++)
        if (!memcmp(head, signatures[kind], SIGNATURE_SIZE)) return kind;
    return FILE_FOREIGN;
}

void prelude_encode(uint8_t prelude[PRELUDE_SIZE], enum file_kind kind, unsigned version) {
    memcpy(prelude, signatures[kind], SIGNATURE_SIZE);
    store_le(prelude + SIGNATURE_SIZE, version, 4);
}
