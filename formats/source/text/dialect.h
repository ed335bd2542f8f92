/* How one text file is written: what the options say, and what its name and first lines prove. */
#pragma once

#include "formats/source/text/header.h"
#include "formats/source/text/options.h"

enum { RANGE_DIGITS = 5 }; /* of a Pwned Passwords hash, which the name of its range file holds */

/* Of questions, only so many lines are judged, so that one odd question does not end a stream. */
enum { JUDGED_QUESTIONS = 100 };

struct dialect {
    const struct input_options *options;
    enum format format; /* never FORMAT_AUTO */
    xorpack_key_type type;
    bool questions;
    bool excludes; /* its keys are to answer "no", so an adblock exception is one of them */
    struct syntax syntax;
    bool crlf;          /* lines seem to end in CR LF: only a hint, for speed */
    bool bare_returns;  /* lines end in CR alone */
    bool keeps_returns; /* a CR in the middle of a line is text */
    size_t body;        /* where the records start in the head */
    /* Lines: */
    bool one_word; /* nobody said that lines are keys, so each must look like one */
    bool adblock, policy_zone;
    char range[RANGE_DIGITS + 1]; /* empty unless the file is named like a range file */
    /* Tables: */
    bool doubts_quotes;    /* they are read as text, but may be quoting */
    bool doubts_one_cell;  /* there seems to be one column, which no header or option proves */
    bool has_quoted_cells; /* among the first rows */
    size_t column;         /* from 0 */
    size_t width;
    struct header header;
    char last_skipped[256]; /* the start of the line above the head, which may name the columns */
    /* JSON: */
    bool array;
};

static inline bool format_is_table(enum format format) {
    return format == FORMAT_CSV || format == FORMAT_TSV;
}

/* Under such a rule nothing else can be mistaken for a key. */
static inline bool dialect_is_typed(const struct dialect *dialect) {
    return !key_type_is_text(dialect->type);
}

/* Under these rules keys are read as words, unless a format is named. */
static inline bool dialect_wants_words(const struct dialect *dialect) {
    return dialect->type == XORPACK_KEYS_TEXT || dialect->type == XORPACK_KEYS_NOCASE;
}

/* Whether any newline ends a record, so that reading can start in the middle of the file. */
static inline bool dialect_is_by_lines(const struct dialect *dialect) {
    bool hides_newlines = dialect->syntax.quotes || dialect->syntax.escapes;
    return !dialect->array && !(format_is_table(dialect->format) && hides_newlines);
}
