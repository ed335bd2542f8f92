/* How a user describes key files. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum format {
    FORMAT_AUTO,
    FORMAT_LINES,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSON, /* one value a line, or one array of them */
    FORMAT_PWNED,
    FORMAT_U64LE,
    FORMAT_HASHES, /* known by its signature alone */
};

enum escape { ESCAPE_UNKNOWN, ESCAPE_NONE, ESCAPE_BACKSLASH };

/* Plain data, which points to nothing. All zero is the default. */
struct input_options {
    enum format format;
    enum escape escape;
    char column[256]; /* a name, or a number from 1 */
    char comment[32];
    char delimiter; /* ' ' for runs of spaces and tabs */
    bool no_quotes;
    uint64_t skip; /* lines at the top of each file */
    uint64_t min_count;
    uint64_t max_bad;
    double max_bad_percent;
};
