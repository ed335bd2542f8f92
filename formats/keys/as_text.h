/* Numbers and binary keys, written as the text that they stand for. The results point into `room`.
 */
#pragma once

#include "formats/keys/key.h"

enum { NUMBER_TEXT_ROOM = 20, DASHED_UUID_LENGTH = 36, DIGEST_TEXT_ROOM = 2 * MAX_DIGEST + 1 };

struct text number_as_text(uint64_t number, bool is_signed, char room[NUMBER_TEXT_ROOM]);
struct text uuid_as_text(const void *uuid, char room[DASHED_UUID_LENGTH]);

/* Lower-case hex, or under ip the address of 4 or 16 bytes. Empty if no key has that length. */
struct text digest_as_text(xorpack_key_type type, const void *digest, size_t length,
                           char room[DIGEST_TEXT_ROOM]);

/* Under these rules a file does not say whether 16 bytes were listed as a digest or as a UUID. */
static inline bool digest_may_be_dashed(xorpack_key_type type, size_t length) {
    return length == UUID_BYTES && key_type_is_text(type);
}
