/* How one file is written, found out from its name, its first bytes and the options. */
#pragma once

#include "formats/source/saved.h"
#include "formats/source/stream.h"
#include "formats/source/text/header.h"

/* Splitters look at 64 bytes at a time, so this many must be readable after any text they get. */
enum { TEXT_PADDING = 128 };

struct dialect {
    enum format format; /* never FORMAT_AUTO */
    bool crlf;          /* lines seem to end in CR LF: only a hint, for speed */
    bool bare_cr;       /* lines end in CR alone */
    bool keeps_returns; /* a CR in the middle of a line is text */
    struct text comment;
    bool typed; /* the key rule is one under which a # line cannot be a key */
    size_t skipped_bytes, skipped_lines; /* a title and a header, or a binary header */
    /* Tables: */
    char delimiter;
    bool quotes;
    bool doubts_lone_cells; /* rows have several cells, and the user named no delimiter */
    size_t column;          /* from 0 */
    size_t width;           /* cells after this many must be empty; 0 for any number */
    struct header header;
    /* JSON Lines: */
    const char *field; /* NULL if there must be only one */
    const char *column_option;
    struct saved_header saved;
};

static inline bool dialect_is_table(const struct dialect *dialect) {
    return dialect->format == FORMAT_CSV || dialect->format == FORMAT_TSV;
}

static inline bool dialect_is_binary(const struct dialect *dialect) {
    return dialect->format >= FORMAT_U64LE;
}

/* Puts on *stream the decoders that it needs, and takes nothing from it. `scratch` has room for
 * STREAM_LOOKAHEAD + TEXT_PADDING bytes. Free the dialect whatever the status. */
xorpack_status dialect_detect(struct dialect *dialect, struct stream **stream, const char *path,
                              const struct input_options *options, xorpack_key_type type,
                              int window_log, char *scratch, xorpack_error *error);
void dialect_free(struct dialect *dialect);

/* Finds a table's delimiter, header and column. `head` is whole lines. */
xorpack_status table_detect(struct dialect *dialect, struct text head, const char *name,
                            const struct input_options *options, xorpack_error *error);

static inline bool text_starts(struct text text, struct text prefix) {
    return text.length >= prefix.length && !memcmp(text.bytes, prefix.bytes, prefix.length);
}

#define TEXT(literal) ((struct text){literal, sizeof(literal) - 1})

static inline struct text text_between(const char *first, const char *end) {
    return (struct text){first, (size_t)(end - first)};
}
