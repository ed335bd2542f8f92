#include "formats/source/text/cell.h"
#include "formats/source/text/split.h"

struct line_ends KERNEL(survey_line_ends)(struct text text) {
    size_t newlines = 0, at = 0;
    uint8_t returns[64] = {0};
    for (; at + 64 <= text.length; at += 64) {
        newlines += (size_t)__builtin_popcountll(simd_match(text.bytes + at, '\n'));
        for (size_t i = 0; i < 64; i++) returns[i] |= text.bytes[at + i] == '\r' ? 0xff : 0;
    }
    for (; at < text.length; at++) {
        newlines += text.bytes[at] == '\n';
        returns[0] |= text.bytes[at] == '\r';
    }
    return (struct line_ends){newlines, ~simd_match(returns, 0)};
}

bool KERNEL(has_lone_return)(struct text text) {
    uint64_t lone = 0;
    for (const char *at = text.bytes; at < text.bytes + text.length; at += 64)
        lone |= simd_match(at, '\r') & ~simd_match(at + 1, '\n');
    return lone;
}

/* Writes four ends whether or not there are four, because a loop over just those there are would be
 * mispredicted in every block. */
static size_t find_line_ends(const char *at, const char *end, const char **ends) {
    size_t count = 0;
    for (; at < end && count <= BATCH_KEYS - 64; at += 64) {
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

void KERNEL(split_lines)(struct splitter *splitter, struct key_batch *restrict batch) {
    const struct dialect *dialect = splitter->dialect;
    size_t count = find_line_ends(splitter->at, splitter->end, batch->row_ends);
    batch->rows[0] = splitter->at;
    for (size_t i = 1; i < count; i++) batch->rows[i] = batch->row_ends[i - 1] + 1;
    for (size_t i = 0; i < count; i++) {
        batch->keys[i] = batch->rows[i];
        batch->lengths[i] = (size_t)(batch->row_ends[i] - batch->rows[i]);
    }
    splitter->at = batch->row_ends[count - 1] + 1;
    batch->count = count;

    for (size_t i = 0; dialect->crlf && i < count; i++)
        batch->lengths[i] -= batch->lengths[i] && batch->row_ends[i][-1] == '\r';
    if (!dialect->comment.length) return;
    batch->count = 0;
    for (size_t i = 0; i < count; i++)
        if (!row_is_comment(dialect, batch->rows[i]))
            batch_add(batch, (struct text){batch->keys[i], batch->lengths[i]}, batch->rows[i],
                      batch->row_ends[i]);
}
