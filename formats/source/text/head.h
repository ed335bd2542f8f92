/* The first whole lines of a file, after any that the user skips. TEXT_PADDING zeros follow. */
#pragma once

#include "formats/source/text/lines.h"

#include <inttypes.h>

struct head {
    struct text lines;
    const char *name; /* for messages */
    uint64_t first_line;
};

static inline uint64_t head_line_of(struct head head, const char *at) {
    return head.first_line + count_lines(text_between(head.lines.bytes, at));
}

/* An error that starts with the file's name and the line of `at`. */
#define head_refuse(head, at, error, format, ...)                                                  \
    error_set(error, BAD_INPUT, "%s:%" PRIu64 ": " format, (head).name, head_line_of(head, at),    \
              __VA_ARGS__)

#define OR_LINES ". To take whole lines as keys, use " SETTING_IS("format", "lines")

/* Takes the next line that is neither blank nor a comment, trimmed. False if there is none. */
static inline bool take_line(const struct dialect *dialect, struct text *lines, struct text *line) {
    while (lines->length) {
        const char *first = lines->bytes;
        *line = text_trim(line_at(first));
        *lines = text_between(next_line(first), text_end(*lines));
        if (line->length && !row_is_comment(&dialect->syntax, first)) return true;
    }
    return false;
}
