#include "formats/keys/address.h"

#include "formats/keys/spelling.h"

#include <arpa/inet.h>

bool address_parse(struct text text, ip_address *address) {
    return SCALAR_PICK(parse_address)(text, address);
}

/* The length counts in the family that the address is written in. Bits after it are ignored. */
static bool prefix_parse(struct text address, struct text length, struct address_range *range) {
    unsigned most = memchr(address.bytes, ':', address.length) ? ADDRESS_BITS : IPV4_BITS;
    uint64_t bits;
    if (!length.length || length.length > 3 || length.bytes[0] < '0') return false;
    if (decimal_decode(length, &bits) || bits > most) return false;
    if (!address_parse(address, &range->first)) return false;
    *range = prefix_around(range->first, ADDRESS_BITS - most + (unsigned)bits);
    return true;
}

static bool span_parse(struct text first, struct text last, struct address_range *range) {
    return address_parse(text_trim(first), &range->first) &&
           address_parse(text_trim(last), &range->last) && range->first <= range->last &&
           address_is_ipv4(range->first) == address_is_ipv4(range->last);
}

enum key_verdict address_range_parse(struct text text, struct address_range *range) {
    if (address_parse(text, &range->first)) {
        range->last = range->first;
        return KEY_OK;
    }
    const char *slash = memchr(text.bytes, '/', text.length);
    const char *mark = slash ? slash : memchr(text.bytes, '-', text.length);
    if (!mark) return KEY_MALFORMED;
    struct text left = {text.bytes, (size_t)(mark - text.bytes)};
    struct text right = {mark + 1, text.length - left.length - 1};
    if (!(slash ? prefix_parse : span_parse)(left, right, range)) return KEY_MALFORMED;
    return range->first == range->last ? KEY_OK : KEY_WIDE;
}

size_t address_as_text(ip_address address, char text[LONGEST_ADDRESS_TEXT + 1]) {
    uint8_t bytes[ADDRESS_BYTES];
    address_store(bytes, address);
    if (address_is_ipv4(address))
        inet_ntop(AF_INET, bytes + ADDRESS_BYTES - IPV4_BYTES, text, LONGEST_ADDRESS_TEXT + 1);
    else inet_ntop(AF_INET6, bytes, text, LONGEST_ADDRESS_TEXT + 1);
    return strlen(text);
}
