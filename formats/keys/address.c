/* inet_pton would refuse zero-padded decimal, and take longer than all the rest of a build. These
 * parsers take a whole group of digits at once, since a branch on its length is a coin toss. */
#include "formats/keys/address.h"

#include "formats/keys/spelling.h"

#include <arpa/inet.h>

/* How many of four bytes come before the first that has its top bit set. */
ALWAYS_INLINE unsigned bytes_before_flag(uint32_t bytes) {
    return (unsigned)__builtin_ctzll((bytes & 0x80808080) | power_of_two(39)) / 8;
}

/* Moves the first `count` of four digits to the end, behind zeros. */
ALWAYS_INLINE uint32_t padded_digits(uint32_t digits, unsigned count) {
    return (uint32_t)((uint64_t)digits << (32 - 8 * count));
}

static bool ipv4_parse(struct text text, uint32_t *address) {
    if (text.length < 7 || text.length > 15) return false;
    /* The text is held in two registers, with a dot after the last group too. */
    const char *end = text.bytes + text.length;
    uint64_t low = text.length == 7
                       ? load_le(text.bytes, 4) | load_le(end - 4, 4) << 24 | (uint64_t)'.' << 56
                       : load_le(text.bytes, 8);
    uint64_t high = text.length == 7
                        ? 0
                        : (load_le(end - 7, 4) | load_le(end - 4, 4) << 24 | (uint64_t)'.' << 56) >>
                              8 * (15 - text.length);
    uint32_t value = 0, wrong = 0;
    size_t taken = 0;
#pragma GCC unroll 4
    for (int group = 0; group < IPV4_BYTES; group++) {
        uint32_t digits = (uint32_t)low ^ 0x30303030;
        unsigned count = bytes_before_flag(digits | (digits + 0x76767676) | 0x80000000);
        /* Of the digits a, b and c, the product's third byte is 10 b + c. */
        uint32_t three = padded_digits(digits, count) >> 8;
        uint32_t octet = (three & 0xff) * 100 + (uint8_t)(three * (10 << 8 | 1) >> 16);
        wrong |= (count == 0) | octet >> 8 | ((uint8_t)(low >> 8 * count) ^ '.');
        value = value << 8 | octet;
        unsigned step = 8 * (count + 1);
        low = low >> step | high << (64 - step);
        high >>= step;
        taken += count + 1;
    }
    *address = value;
    return !wrong && taken == text.length + 1;
}

enum { IPV6_ROOM = 64 };

/* Each hex digit's value, and 0xff for any other byte and for the four after the text. */
static void find_nibbles(struct text text, uint8_t nibbles[IPV6_ROOM]) {
    char padded[16] = {0};
    memset(nibbles, 0xff, IPV6_ROOM);
    if (text.length < sizeof padded)
        text = (struct text){memcpy(padded, text.bytes, text.length), sizeof padded};
    FOR_PIECES(text.length) {
        bytes16 piece = piece_at(text.bytes + at);
        bytes16 values = piece_nibbles(piece) | piece_not_hex(piece);
        memcpy(nibbles + at, &values, sizeof values);
    }
}

static bool ipv6_parse(struct text text, ip_address *address) {
    enum { GROUPS = 8, NO_GAP = 99 };
    if (text.length < 2 || text.length > LONGEST_ADDRESS_TEXT) return false;
    uint8_t nibbles[IPV6_ROOM];
    find_nibbles(text, nibbles);

    ip_address before_gap = 0, value = 0;
    unsigned groups = 0, gap = NO_GAP;
    size_t at = 0;
    if (text.bytes[0] == ':' && text.bytes[1] == ':') {
        gap = 0;
        at = 2;
    }
    while (at < text.length) {
        uint32_t digits = (uint32_t)load_le(nibbles + at, 4);
        unsigned count = bytes_before_flag(digits);
        size_t end = at + count;
        if (!count) return false;
        if (end < text.length && text.bytes[end] != ':') {
            uint32_t ipv4;
            if (!ipv4_parse((struct text){text.bytes + at, text.length - at}, &ipv4)) return false;
            value = value << IPV4_BITS | ipv4;
            groups += 2;
            break;
        }
        digits = padded_digits(digits, count);
        digits = digits << 4 | digits >> 8; /* the group's two bytes are now bytes 0 and 2 */
        value = value << 16 | (digits & 0xff) << 8 | (digits >> 16 & 0xff);
        groups++;
        at = end + 1;
        if (at == text.length) return false;
        if (at < text.length && text.bytes[at] == ':' && gap == NO_GAP) {
            gap = groups;
            before_gap = value;
            value = 0;
            at++;
        }
    }
    if (gap == NO_GAP ? groups != GROUPS : groups >= GROUPS) return false;
    *address = before_gap ? before_gap << 16 * (GROUPS - gap) | value : value;
    return true;
}

bool address_parse(struct text text, ip_address *address) {
    uint32_t ipv4;
    if (ipv4_parse(text, &ipv4)) {
        *address = FIRST_IPV4 | ipv4;
        return true;
    }
    return ipv6_parse(without_enclosing(text, '[', ']'), address);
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
