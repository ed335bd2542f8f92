/* Small steps on text that all the formats share. */
#pragma once

#include "formats/io/error.h"
#include "formats/keys/spelling.h"

#include <strings.h>

/* Splitters look at 64 bytes at a time, so TEXT_PADDING bytes must be readable after any text. */
enum { MAX_LINE = 1 << 20, TEXT_PADDING = 128 };

/* Bad input is the user's to mend, like a bad argument. */
#define BAD_INPUT XORPACK_ERROR_ARGUMENT

#define TEXT(literal) ((struct text){literal, sizeof(literal) - 1})

static inline struct text text_between(const char *first, const char *end) {
    return (struct text){first, (size_t)(end - first)};
}

static inline const char *text_end(struct text text) { return text.bytes + text.length; }

static inline struct text text_from(struct text text, size_t offset) {
    return text_between(text.bytes + min_u64(offset, text.length), text_end(text));
}

static inline struct text text_first(struct text text, size_t length) {
    return (struct text){text.bytes, min_u64(length, text.length)};
}

static inline bool text_starts(struct text text, struct text prefix) {
    return text.length >= prefix.length && !memcmp(text.bytes, prefix.bytes, prefix.length);
}

static inline bool text_is(struct text a, struct text b) {
    return a.length == b.length && text_starts(a, b);
}

static inline bool text_is_in_any_case(struct text a, struct text b) {
    return a.length == b.length && !strncasecmp(a.bytes, b.bytes, a.length);
}

/* Takes the prefix off if it is there. */
static inline bool text_take(struct text *text, struct text prefix) {
    if (!text_starts(*text, prefix)) return false;
    *text = text_from(*text, prefix.length);
    return true;
}

static inline bool text_holds(struct text text, struct text part) {
    return memmem(text.bytes, text.length, part.bytes, part.length);
}

static inline bool text_ends(struct text text, struct text suffix) {
    return text.length >= suffix.length &&
           text_is(text_from(text, text.length - suffix.length), suffix);
}

/* `words` has a space before and after each. */
static inline bool is_one_of(struct text word, const char *words) {
    for (const char *at = words; at[1]; at = strchr(at + 1, ' '))
        if (text_is_in_any_case(word, (struct text){at + 1, strcspn(at + 1, " ")})) return true;
    return false;
}

/* Whether any of such `words` is a part of the text, in any case. */
static inline bool holds_one_of(struct text text, const char *words) {
    for (size_t first = 0; first < text.length; first++)
        for (const char *at = words; at[1]; at = strchr(at + 1, ' ')) {
            struct text word = {at + 1, strcspn(at + 1, " ")};
            if (text_is_in_any_case(text_first(text_from(text, first), word.length), word))
                return true;
        }
    return false;
}

ALWAYS_INLINE bool byte_among(char byte, const char *set) {
    bool found = false;
    for (size_t i = 0, members = strlen(set); i < members; i++) found |= set[i] == byte;
    return found;
}

/* Like strspn and strcspn. */
static inline size_t text_span(struct text text, const char *set) {
    size_t length = 0;
    while (length < text.length && byte_among(text.bytes[length], set)) length++;
    return length;
}

/* Each line of a hosts file goes through this several times, so it takes 16 bytes at once. */
ALWAYS_INLINE size_t text_span_until(struct text text, const char *set) {
    const size_t members = strlen(set);
    if (text.length >= 16) {
        FOR_PIECES(text.length) {
            bytes16 piece = piece_at(text.bytes + at), found = {0};
            for (size_t i = 0; i < members; i++) found |= (bytes16)(piece == (uint8_t)set[i]);
            words2 halves = (words2)found;
            if (halves[0]) return at + (size_t)__builtin_ctzll(halves[0]) / 8;
            if (halves[1]) return at + 8 + (size_t)__builtin_ctzll(halves[1]) / 8;
        }
        return text.length;
    }
    size_t length = 0;
    while (length < text.length && !byte_among(text.bytes[length], set)) length++;
    return length;
}

static inline bool text_holds_any(struct text text, const char *set) {
    return text_span_until(text, set) < text.length;
}

static inline bool is_digit(char byte) { return (uint8_t)(byte - '0') < 10; }
static inline bool is_letter(char byte) { return (uint8_t)((byte | 0x20) - 'a') < 26; }
static inline bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }

static inline size_t leading_digits(struct text text) {
    size_t length = 0;
    while (length < text.length && is_digit(text.bytes[length])) length++;
    return length;
}

static inline size_t leading_hex_digits(struct text text) {
    size_t length = 0;
    for (; length < text.length; length++)
        if (!is_digit(text.bytes[length]) && (uint8_t)((text.bytes[length] | 0x20) - 'a') >= 6)
            break;
    return length;
}

/* Takes the first word, and the blanks after it. */
static inline struct text text_take_word(struct text *text) {
    struct text word = text_first(*text, text_span_until(*text, " \t"));
    *text = text_from(*text, word.length);
    *text = text_from(*text, text_span(*text, " \t"));
    return word;
}

static inline bool has_inner_return(struct text line) {
    line = text_trim(line);
    return memchr(line.bytes, '\r', line.length);
}

/* The rest of these need a newline at or after `at`. */

static inline struct text line_at(const char *at) { return text_between(at, rawmemchr(at, '\n')); }

static inline const char *next_line(const char *at) { return text_end(line_at(at)) + 1; }

static inline const char *skip_bom(const char *at) {
    return UNLIKELY(at[0] == '\xef') && at[1] == '\xbb' && at[2] == '\xbf' ? at + 3 : at;
}

/* The start of a text, for a message. */
static inline struct shown show_briefly(struct text text) {
    enum { BRIEF = 60 };
    text = text_trim(text);
    struct shown shown = show_bytes(text.bytes, text.length);
    if (shown.text[BRIEF]) memcpy(shown.text + BRIEF, "...", sizeof "...");
    return shown;
}
