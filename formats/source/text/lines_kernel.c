#include "formats/source/text/lines.h"
#include "formats/source/text/odd_line.h"
#include "shard/cpu/simd.h"

/* White space, control bytes, quotes and the backslash. '!' lies among them, and is let through
 * later. The result is a mask, and has no branch, so that loops over it become vector code. */
ALWAYS_INLINE uint8_t odd_byte_mask(uint8_t byte) {
    bool low = (byte <= '"') & (byte != '\n') & (byte != '\r');
    bool odd = low | (byte == '\'') | (byte == '\\') | (byte == 0x7f);
    return odd ? 0xff : 0;
}

struct survey KERNEL(survey_text)(struct text text) {
    size_t newlines = 0, at = 0;
    uint8_t returns[64] = {0}, odd[64] = {0};
    for (; at + 64 <= text.length; at += 64) {
        newlines += (size_t)__builtin_popcountll(simd_match(text.bytes + at, '\n'));
        for (size_t i = 0; i < 64; i++) {
            returns[i] |= text.bytes[at + i] == '\r' ? 0xff : 0;
            odd[i] |= odd_byte_mask((uint8_t)text.bytes[at + i]);
        }
    }
    struct survey survey = {newlines, ~simd_match(returns, 0), ~simd_match(odd, 0)};
    for (; at < text.length; at++) {
        survey.newlines += text.bytes[at] == '\n';
        survey.any_return |= text.bytes[at] == '\r';
        survey.any_odd_byte |= odd_byte_mask((uint8_t)text.bytes[at]) != 0;
    }
    return survey;
}

ALWAYS_INLINE uint64_t lone_returns(const char *at) {
    return simd_match(at, '\r') & ~simd_match(at + 1, '\n');
}

bool KERNEL(may_have_odd_lines)(const struct dialect *dialect, struct text records,
                                struct survey survey) {
    if (dialect->syntax.comment.length) return true;
    if (survey.any_odd_byte && (dialect->one_word || dialect->syntax.escapes)) return true;
    if (!survey.any_return || dialect->keeps_returns) return false;
    uint64_t lone = 0;
    for (const char *at = records.bytes; at < text_end(records); at += 64) lone |= lone_returns(at);
    return lone;
}

/* Writes four ends whether or not there are four, because a loop over just those there are would be
 * mispredicted in every block. */
static size_t find_line_ends(const char *at, const char *end, const char **ends) {
    size_t count = 0;
    for (; at < end && count <= SPLIT_KEYS - 64; at += 64) {
        uint64_t newlines = simd_match(at, '\n');
        const char **out = ends + count;
        count += (size_t)__builtin_popcountll(newlines);
        do {
            for (int i = 0; i < 4; i++, newlines &= newlines - 1)
                *out++ = at + simd_first(newlines);
        } while (newlines);
    }
    return count;
}

ALWAYS_INLINE uint64_t odd_places(const struct dialect *dialect, const char *at) {
    uint64_t places = dialect->keeps_returns ? 0 : lone_returns(at);
    if (dialect->syntax.comment.length) places |= simd_match(at, *dialect->syntax.comment.bytes);
    if (dialect->syntax.escapes) places |= simd_match(at, '\\');
    if (!dialect->one_word) return places;
    uint8_t odd[64];
    for (size_t i = 0; i < 64; i++) odd[i] = odd_byte_mask((uint8_t)at[i]);
    return places | ~simd_match(odd, 0);
}

/* Returns whether there is any. */
static bool mark_odd_lines(const struct dialect *dialect, const struct key_batch *batch,
                           bool *odd) {
    const char *end = batch->row_ends[batch->count - 1];
    size_t line = 0;
    bool any = false;
    memset(odd, 0, batch->count);
    for (const char *at = batch->rows[0]; at < end; at += 64) {
        for (uint64_t places = odd_places(dialect, at); UNLIKELY(places); places &= places - 1) {
            const char *place = at + __builtin_ctzll(places);
            if (place >= end) break;
            while (batch->row_ends[line] < place) line++;
            odd[line] = any = true;
        }
    }
    return any;
}

/* `odd` is NULL if all lines are. */
static void read_odd_lines(struct splitter *splitter, struct key_batch *batch, const bool *odd) {
    size_t count = batch->count;
    batch->count = 0;
    for (size_t i = 0; i < count && !splitter_must_pause(splitter); i++) {
        struct text key = {batch->keys[i], batch->lengths[i]};
        splitter->at = batch->row_ends[i] + 1;
        if ((odd && !odd[i]) || odd_line_read(splitter, &key))
            batch_add(batch, key, batch->rows[i], batch->row_ends[i]);
    }
}

void KERNEL(split_lines)(struct splitter *splitter, struct key_batch *restrict batch) {
    const struct dialect *dialect = splitter->dialect;
    size_t count = find_line_ends(splitter->at, splitter->end, batch->row_ends);
    batch->rows[0] = splitter->at;
    for (size_t i = 1; i < count; i++) batch->rows[i] = batch->row_ends[i - 1] + 1;
    for (size_t i = 0; i < count; i++) {
        batch->keys[i] = batch->rows[i];
        batch->lengths[i] = (size_t)(batch->row_ends[i] - batch->rows[i]);
    }
    for (size_t i = 0; dialect->crlf && i < count; i++)
        batch->lengths[i] -= batch->lengths[i] && batch->row_ends[i][-1] == '\r';
    splitter->at = batch->row_ends[count - 1] + 1;
    batch->count = count;

    bool odd[SPLIT_KEYS];
    if (dialect->format == FORMAT_PWNED) read_odd_lines(splitter, batch, NULL);
    else if (splitter->has_odd_lines && mark_odd_lines(dialect, batch, odd))
        read_odd_lines(splitter, batch, odd);
}
