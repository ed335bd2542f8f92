/* Domain names as they travel: labels of letters, digits, '-' and '_', between dots. */
#pragma once

#include "formats/keys/spelling.h"

enum { LONGEST_NAME = 253, MOST_WILDCARD_LABELS = 64 };

/* Takes a trimmed text, and gives the name without "*." or a final dot, still in any case.
 * A wildcard is KEY_WIDE. */
enum key_verdict name_parse(struct text text, struct text *name);

unsigned name_labels(struct text name);

/* Which bytes a label in lower case may hold. */
extern const bool label_bytes[256] __attribute__((visibility("hidden")));

/* Flags the bytes that no name holds, and the dots that another follows. */
ALWAYS_INLINE bytes16 piece_not_name(bytes16 piece, bytes16 next) {
    bytes16 known = piece_within(piece, 'a', 26) | (bytes16)(piece == '_') |
                    (piece_within(piece, '-', '9' - '-' + 1) ^ (bytes16)(piece == '/'));
    return ~known | ((bytes16)(piece == '.') & (bytes16)(next == '.'));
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
        FOR_PIECES(pairs) wrong |= piece_not_name(piece_at(bytes + at), piece_at(bytes + at + 1));
    }
    return !piece_any(wrong) && bytes[0] != '.' && label_bytes[(uint8_t)bytes[pairs]];
}
