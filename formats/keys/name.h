/* Domain names as they travel: labels of letters, digits, '-' and '_', between dots. */
#pragma once

#include "formats/keys/spelling.h"
#include "shard/cpu/simd.h"

enum { LONGEST_NAME = 253, MOST_WILDCARD_LABELS = 64 };

/* Takes a trimmed text, and gives the name without "*." or a final dot, still in any case.
 * A wildcard is KEY_WIDE. */
enum key_verdict name_parse(struct text text, struct text *name);

unsigned name_labels(struct text name);

/* Which bytes a label in lower case may hold. */
extern const bool label_bytes[256] __attribute__((visibility("hidden")));

/* Flags the bytes that no name holds, and the dots that another follows. */
ALWAYS_INLINE bytes16 piece_not_name(bytes16 piece, bytes16 next) {
#if defined(KERNEL_AVX2) || defined(KERNEL_AVX512)
    /* A bit for each row of ASCII that has a name's byte in this column, and each row's own bit. */
    const bytes16 rows_by_column = {0x12, 0x1a, 0x1a, 0x1a, 0x1a, 0x1a, 0x1a, 0x1a,
                                    0x1a, 0x1a, 0x18, 0x08, 0x08, 0x09, 0x09, 0x0c};
    const bytes16 row_bits = {0, 0, 0x01, 0x02, 0, 0x04, 0x08, 0x10};
    bytes16 unknown =
        (bytes16)((bytes16)(_mm_shuffle_epi8((__m128i)rows_by_column, (__m128i)piece) &
                            _mm_shuffle_epi8((__m128i)row_bits, (__m128i)(piece >> 4))) == 0);
#else
    bytes16 unknown = ~(piece_within(piece, 'a', 26) | piece_within(piece, '0', 10) |
                        piece_within(piece, '-', 2) | (bytes16)(piece == '_'));
#endif
    return unknown | ((bytes16)(piece == '.') & (bytes16)(next == '.'));
}

/* 4 to 15 bytes, some of them twice, so that the piece holds nothing else. */
ALWAYS_INLINE bytes16 repeating_piece(const char *bytes, size_t length) {
    if (length >= 8) return short_piece((struct text){bytes, length});
    uint64_t both_ends = load_le(bytes, 4) | load_le(bytes + length - 4, 4) << 32;
    return (bytes16)(words2){both_ends, both_ends};
}

/* Whether a text is a name just as it is hashed. It misses only those under five bytes. */
ALWAYS_INLINE bool is_plain_name(struct text text) {
    if (text.length < 5 || text.length > LONGEST_NAME) return false;
    const char *bytes = text.bytes;
    size_t pairs = text.length - 1;
    bytes16 wrong = {0};
    if (pairs < 16) {
        wrong = piece_not_name(repeating_piece(bytes, pairs), repeating_piece(bytes + 1, pairs));
    } else {
        wrong = piece_not_name(piece_at(bytes + pairs - 16), piece_at(bytes + pairs - 15));
        size_t at = 0;
        do wrong |= piece_not_name(piece_at(bytes + at), piece_at(bytes + at + 1));
        while ((at += 16) + 16 < pairs);
    }
    return !piece_any(wrong) && bytes[0] != '.' && label_bytes[(uint8_t)bytes[pairs]];
}
