/* A source is whatever yields keys: files, a command, arrays in memory, an Arrow stream.
 *
 * It is read once, by threads side by side. Each takes pieces of it through a cursor of its own,
 * and hands batches to its own sink. The keys are the same however the pieces fall.
 */
#pragma once

#include "formats/io/checksum.h"
#include "formats/io/error.h"
#include "formats/keys/rule.h"

enum { BATCH_KEYS = 1024 };

/* Under a covering rule a range has many hashes, so the two counts are unrelated and either may be
 * 0. Under any other rule, hash i is that of key i. Neither count passes BATCH_KEYS. */
struct batch {
    size_t count, hash_count;
    const uint64_t *hashes;  /* what a filter stores for these keys */
    const char *const *keys; /* as formats/keys/ takes them; NULL for numbers and saved hashes */
    const size_t *lengths;
    const uint64_t *numbers; /* NULL for all but raw numbers */
    const char *const *rows, *const
                                 *row_ends; /* each key's record and its newline, if it has one */
};

struct sink {
    xorpack_status (*take)(void *context, const struct batch *batch, xorpack_error *error);
    /* Unless NULL, it is called after each piece, in the order of the input. */
    xorpack_status (*flush)(void *context, xorpack_error *error);
    void *context;
};

struct read_options {
    struct key_rule rule;
    bool
        questions; /* keys to be asked, not listed: only the start is judged, and none is a range */
    bool in_order; /* the sinks have a flush */
    uint64_t window_memory; /* for all decompression windows at once: threads wait for their turn */
};

struct source_totals {
    struct tally hashes;  /* all that the sinks got */
    uint64_t keys;        /* with their repeats */
    uint64_t empty;       /* blank lines, empty cells and nulls */
    uint64_t skipped;     /* other lines that hold no key: titles, headers, comments and the like */
    uint64_t bad;         /* rows that the user allowed us to skip */
    uint64_t depths;      /* of a covering rule */
    struct key_rule rule; /* with the digest length that was found */
    struct shown first_key; /* as the rule understood it */
    char
        notes[1024]; /* for the summary: what was skipped and why, a line for each, with examples */
    uint64_t window_wanted; /* after XORPACK_ERROR_MEMORY: the window_memory that would do, or 0 */
};

struct source {
    const struct source_kind *kind;
    uint64_t size;          /* in the units of `progress`; 0 if it is not known */
    const char *unit;       /* "bytes" or "keys" */
    unsigned most_threads;  /* that can be of use */
    uint64_t memory;        /* that it holds until it is freed */
    uint64_t cursor_memory; /* that each cursor takes besides, without decompression windows */
    bool piped;             /* its writer could have died half way without our knowing */
    bool excludes;          /* its reader may set this: the keys are to answer "no" */
    bool may_decompress;    /* so it needs `window_memory` */
};

struct source_kind {
    xorpack_status (*begin)(struct source *source, const struct read_options *options,
                            xorpack_error *error);
    /* NULL when out of memory. */
    struct cursor *(*join)(struct source *source, struct sink sink);
    /* Reads one piece. False when none is left, or once the source or any sink has failed. */
    bool (*step)(struct cursor *cursor);
    /* It may be called at any time, and must not leave another cursor waiting. */
    void (*leave)(struct cursor *cursor);
    /* The first key may set the digest length, so only one cursor may step until this is true. */
    bool (*settled)(const struct source *source);
    /* Any thread may ask. */
    uint64_t (*progress)(const struct source *source);
    /* Once all cursors have left. The error is the earliest in the input. */
    xorpack_status (*finish)(struct source *source, struct source_totals *totals,
                             xorpack_error *error);
    void (*free)(struct source *source);
};

static inline void source_free(struct source *source) {
    if (source) source->kind->free(source);
}
