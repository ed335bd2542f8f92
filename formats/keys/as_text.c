#include "formats/keys/as_text.h"

#include "formats/io/checksum.h"
#include "formats/keys/address.h"

struct text number_as_text(uint64_t number, bool is_signed, char room[NUMBER_TEXT_ROOM]) {
    bool negative = is_signed && number >> 63;
    uint64_t left = negative ? -number : number;
    char *end = room + NUMBER_TEXT_ROOM, *first = end;
    do {
        *--first = (char)('0' + left % 10);
        left /= 10;
    } while (left);
    if (negative) *--first = '-';
    return (struct text){first, (size_t)(end - first)};
}

/* Puts the hex digits of 16 bytes where the pattern has an x. */
static struct text groups_as_text(const void *bytes, const char *pattern, char *room) {
    char digits[2 * UUID_BYTES + 1];
    hex_encode(digits, bytes, UUID_BYTES);
    size_t length = 0;
    for (const char *digit = digits; pattern[length]; length++)
        room[length] = *(pattern[length] == 'x' ? digit++ : pattern + length);
    return (struct text){room, length};
}

struct text uuid_as_text(const void *uuid, char room[DASHED_UUID_LENGTH]) {
    return groups_as_text(uuid, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", room);
}

struct text digest_as_text(xorpack_key_type type, const void *digest, size_t length,
                           char room[DIGEST_TEXT_ROOM]) {
    if (type == XORPACK_KEYS_IP && (length == IPV4_BYTES || length == ADDRESS_BYTES)) {
        uint8_t address[ADDRESS_BYTES];
        address_store(address, FIRST_IPV4);
        memcpy(address + ADDRESS_BYTES - length, digest, length);
        return groups_as_text(address, "xxxx:xxxx:xxxx:xxxx:xxxx:xxxx:xxxx:xxxx", room);
    }
    if (length > MAX_DIGEST) length = 0;
    hex_encode(room, digest, length);
    return (struct text){room, 2 * length};
}
