/* inet_pton would refuse zero-padded decimal, and take longer than all the rest of a build. These
 * parsers take a whole group of digits at once, since a branch on its length is a coin toss. */
#include "formats/keys/hash.h"

#include "shard/cpu/simd.h"

/* How many of four bytes come before the first that has its top bit set. */
ALWAYS_INLINE unsigned bytes_before_flag(uint32_t bytes) {
    return (unsigned)__builtin_ctzll((bytes & 0x80808080) | power_of_two(39)) / 8;
}

/* Moves the first `count` of four digits to the end, behind zeros. */
ALWAYS_INLINE uint32_t padded_digits(uint32_t digits, unsigned count) {
    return (uint32_t)((uint64_t)digits << (32 - 8 * count));
}

#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
/* One shuffle gives each group a lane of the four bytes before its dot. Those that lie at or before
 * the previous dot are masked, and the rest are weighed by 100, 10 and 1. */
ALWAYS_INLINE bool dotted_decode(words2 text, size_t length, uint32_t *address) {
    __m128i digits = _mm_sub_epi8((__m128i)text, _mm_set1_epi8('0'));
    uint32_t dots = (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8((__m128i)text, _mm_set1_epi8('.')));
    uint32_t known =
        dots | (uint32_t)_mm_movemask_epi8((__m128i)piece_within((bytes16)text, '0', 10));
    if (known != (1u << length) - 1 || __builtin_popcount(dots) != IPV4_BYTES) return false;

    uint32_t places = _tzcnt_u32(dots) | _tzcnt_u32(_blsr_u32(dots)) << 8 |
                      _tzcnt_u32(_blsr_u32(_blsr_u32(dots))) << 16 | (uint32_t)(length - 1) << 24;
    const __m128i spread = _mm_setr_epi32(0, 0x01010101, 0x02020202, 0x03030303);
    __m128i ends = _mm_shuffle_epi8(_mm_cvtsi32_si128((int)places), spread);
    __m128i previous_ends = _mm_alignr_epi8(ends, _mm_set1_epi8(-1), 12);
    __m128i sources = _mm_sub_epi8(ends, _mm_set1_epi32(0x01020304));
    __m128i own = _mm_cmpgt_epi8(sources, previous_ends);
    __m128i pairs = _mm_maddubs_epi16(_mm_shuffle_epi8(digits, sources) & own,
                                      _mm_set1_epi32(1 << 24 | 10 << 16 | 100 << 8));
    __m128i octets = _mm_madd_epi16(pairs, _mm_set1_epi16(1));
    *address = (uint32_t)_mm_cvtsi128_si32(_mm_shuffle_epi8(octets, _mm_cvtsi32_si128(0x0004080c)));
    /* Each lane must own its last byte, and not its first. */
    return (_mm_movemask_epi8(own) & 0x9999) == 0x8888 &&
           _mm_testz_si128(octets, _mm_set1_epi32(~255));
}
#else
ALWAYS_INLINE bool dotted_decode(words2 text, size_t length, uint32_t *address) {
    uint64_t low = text[0], high = text[1];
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
    return !wrong && taken == length;
}
#endif

/* Up to seven bytes, which end at `end` in a text of at least seven, and then a dot. */
ALWAYS_INLINE uint64_t last_bytes_and_dot(const char *end, size_t count) {
    uint64_t seven = load_le(end - 7, 4) | load_le(end - 4, 4) << 24;
    return (seven | (uint64_t)'.' << 56) >> 8 * (7 - count);
}

/* The text goes into registers with a dot after the last group too, so that all four are alike. */
ALWAYS_INLINE bool ipv4_parse(struct text text, uint32_t *address) {
    if (text.length < 7 || text.length > 15) return false;
    const char *end = text.bytes + text.length;
    words2 dotted = UNLIKELY(text.length == 7) ? (words2){last_bytes_and_dot(end, 7), 0}
                                               : (words2){load_le(text.bytes, 8),
                                                          last_bytes_and_dot(end, text.length - 8)};
    return dotted_decode(dotted, text.length + 1, address);
}

/* From four hex digits' values, the first in the lowest byte, to their number. */
ALWAYS_INLINE uint32_t join_nibbles(uint32_t digits) {
    uint32_t pairs = digits << 4 | digits >> 8;
    return (pairs & 0xff) << 8 | (pairs >> 16 & 0xff);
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

__attribute__((noinline)) static bool ipv6_parse(struct text text, ip_address *address) {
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
        if (UNLIKELY(!count)) { /* only the second colon of the one gap may be here */
            if (!at || text.bytes[at] != ':' || gap != NO_GAP) return false;
            gap = groups;
            before_gap = value;
            value = 0;
            at++;
            continue;
        }
        if (UNLIKELY(end < text.length && text.bytes[end] != ':')) {
            uint32_t ipv4;
            if (!ipv4_parse((struct text){text.bytes + at, text.length - at}, &ipv4)) return false;
            value = value << IPV4_BITS | ipv4;
            groups += 2;
            break;
        }
        value = value << 16 | join_nibbles(padded_digits(digits, count));
        groups++;
        at = end + 1;
    }
    bool stray_colon = text.bytes[text.length - 1] == ':' && text.bytes[text.length - 2] != ':';
    if (stray_colon || (gap == NO_GAP ? groups != GROUPS : groups >= GROUPS)) return false;
    *address = before_gap ? before_gap << 16 * (GROUPS - gap) | value : value;
    return true;
}

ALWAYS_INLINE bool either_parse(struct text text, ip_address *address) {
    uint32_t ipv4;
    if (!ipv4_parse(text, &ipv4)) return ipv6_parse(without_enclosing(text, '[', ']'), address);
    *address = FIRST_IPV4 | ipv4;
    return true;
}

bool KERNEL(parse_address)(struct text text, ip_address *address) {
    return either_parse(text, address);
}

__attribute__((flatten)) size_t KERNEL(hash_plain_addresses)(const struct plain_block *block,
                                                             uint32_t *numbers, size_t count) {
    const struct plain_block own = *block;
    size_t rest = 0;
    for (size_t next = 0; next < count; next++) {
        uint32_t i = numbers[next];
        ip_address address;
        if (either_parse((struct text){own.keys[i], own.lengths[i]}, &address))
            own.hashes[i] = hash_address(address, own.seed);
        else numbers[rest++] = i;
    }
    return rest;
}
