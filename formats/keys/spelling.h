/* How keys are spelled: hex digits, UUIDs, decimal numbers and letter case, 16 bytes at a time.
 * Nothing here reads outside the text that it is given. */
#pragma once

#include "formats/keys/key.h"

typedef uint8_t bytes16 __attribute__((vector_size(16)));
typedef uint16_t pairs8 __attribute__((vector_size(16)));
typedef uint8_t bytes8 __attribute__((vector_size(8)));
typedef uint64_t words2 __attribute__((vector_size(16)));

/* Steps `at` through 16 or more bytes. The last piece overlaps the one before it. */
#define FOR_PIECES(length)                                                                         \
    for (size_t step = 0, at = 0; step < (length); step += 16, at = min_u64(step, (length)-16))

ALWAYS_INLINE bytes16 piece_at(const char *text) {
    bytes16 piece;
    memcpy(&piece, text, sizeof piece);
    return piece;
}

ALWAYS_INLINE bytes16 piece_within(bytes16 piece, uint8_t first, uint8_t count) {
    return (bytes16)(piece - first < count);
}

ALWAYS_INLINE bool piece_any(bytes16 flags) { return ((words2)flags)[0] | ((words2)flags)[1]; }

ALWAYS_INLINE bytes16 piece_not_hex(bytes16 piece) {
    return ~(piece_within(piece, '0', 10) | piece_within(piece | 0x20, 'a', 6));
}

/* The value of each byte that is a hex digit. */
ALWAYS_INLINE bytes16 piece_nibbles(bytes16 piece) {
    return (piece & 15) + ((bytes16)(piece > '9') & 9);
}

ALWAYS_INLINE bool is_upper(char c) { return (uint8_t)(c - 'A') < 26; }

/* A text of 1 to 15 bytes as two halves that may overlap, since a loop over it would be
 * mispredicted. */
ALWAYS_INLINE bytes16 short_piece(struct text text) {
    const char *end = text.bytes + text.length;
    if (text.length >= 8) return (bytes16)(words2){load_le(text.bytes, 8), load_le(end - 8, 8)};
    if (text.length >= 4) return (bytes16)(words2){load_le(text.bytes, 4), load_le(end - 4, 4)};
    return (bytes16){(uint8_t)text.bytes[0], (uint8_t)text.bytes[text.length / 2],
                     (uint8_t)end[-1]};
}

ALWAYS_INLINE bytes16 piece_lowered(bytes16 piece) {
    return piece | (piece_within(piece, 'A', 26) & 0x20);
}

ALWAYS_INLINE bool has_upper(struct text text) {
    if (text.length < 16) return piece_any(piece_within(short_piece(text), 'A', 26));
    bytes16 found = {0};
    FOR_PIECES(text.length) found |= piece_within(piece_at(text.bytes + at), 'A', 26);
    return piece_any(found);
}

ALWAYS_INLINE void lower_into(char *out, struct text text) {
    if (text.length >= 16) {
        FOR_PIECES(text.length) {
            bytes16 piece = piece_lowered(piece_at(text.bytes + at));
            memcpy(out + at, &piece, sizeof piece);
        }
    } else if (text.length >= 8) {
        words2 halves = (words2)piece_lowered(short_piece(text));
        store_le(out, halves[0], 8);
        store_le(out + text.length - 8, halves[1], 8);
    } else {
        for (size_t i = 0; i < text.length; i++)
            out[i] = (char)(text.bytes[i] | is_upper(text.bytes[i]) << 5);
    }
}

/* For 16 or more bytes. */
ALWAYS_INLINE bool all_hex(struct text text) {
    bytes16 wrong = {0};
    FOR_PIECES(text.length) wrong |= piece_not_hex(piece_at(text.bytes + at));
    return !piece_any(wrong);
}

/* For an even number of digits. Writes at least 8 bytes. */
ALWAYS_INLINE bool hex_decode(struct text text, uint8_t *out) {
    char padded[16];
    if (text.length < 16) {
        memcpy(memset(padded, '0', sizeof padded), text.bytes, text.length);
        text = (struct text){padded, sizeof padded};
    }
    bytes16 wrong = {0};
    FOR_PIECES(text.length) {
        bytes16 piece = piece_at(text.bytes + at);
        pairs8 nibbles = (pairs8)piece_nibbles(piece);
        bytes8 decoded = __builtin_convertvector(nibbles << 4 | nibbles >> 8, bytes8);
        memcpy(out + at / 2, &decoded, sizeof decoded);
        wrong |= piece_not_hex(piece);
    }
    return !piece_any(wrong);
}

ALWAYS_INLINE struct text without_enclosing(struct text text, char open, char close) {
    bool enclosed =
        text.length > 2 && text.bytes[0] == open && text.bytes[text.length - 1] == close;
    return enclosed ? (struct text){text.bytes + 1, text.length - 2} : text;
}

ALWAYS_INLINE struct text without_braces(struct text text) {
    return without_enclosing(text, '{', '}');
}

/* The 8-4-4-4-12 form. */
ALWAYS_INLINE bool dashed_uuid_decode(struct text text, uint8_t *out) {
    const char *in = text.bytes;
    if (text.length != 36 || in[8] != '-' || in[13] != '-' || in[18] != '-' || in[23] != '-')
        return false;
    words2 digits[2] = {{load_le(in, 8), load_le(in + 9, 4) | load_le(in + 14, 4) << 32},
                        {load_le(in + 19, 4) | load_le(in + 24, 4) << 32, load_le(in + 28, 8)}};
    return hex_decode((struct text){(const char *)digits, sizeof digits}, out);
}

ALWAYS_INLINE enum key_verdict decimal_decode(struct text text, uint64_t *number) {
    const uint64_t ones = 0x0101010101010101;
    bool negative = text.bytes[0] == '-', overflow = false;
    size_t at = negative || text.bytes[0] == '+';
    uint64_t value = 0, wrong = at == text.length;
    for (; at + 8 <= text.length; at += 8) { /* eight digits, then pairs, fours and all */
        uint64_t digits = load_le(text.bytes + at, 8) ^ '0' * ones;
        wrong |= (digits | (digits + 6 * ones)) & 0xf0 * ones;
        digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
        digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
        overflow |= __builtin_mul_overflow(value, 100000000u, &value);
        overflow |=
            __builtin_add_overflow(value, (uint32_t)(digits * 10000 + (digits >> 32)), &value);
    }
    for (; at < text.length; at++) {
        uint8_t digit = (uint8_t)(text.bytes[at] - '0');
        wrong |= digit > 9;
        overflow |= __builtin_mul_overflow(value, 10u, &value);
        overflow |= __builtin_add_overflow(value, digit, &value);
    }
    *number = negative ? -value : value;
    if (wrong) return KEY_MALFORMED;
    return overflow || (negative && value > power_of_two(63)) ? KEY_OUT_OF_RANGE : KEY_OK;
}
