/* Key files, as the user describes them and as they are listed. */
#pragma once

#include "formats/io/error.h"
#include "formats/keys/rule.h"

#include <sys/stat.h>

enum { MAX_LINE = 1 << 20 };

/* Bad input is the user's to mend, like a bad argument. */
#define BAD_INPUT XORPACK_ERROR_ARGUMENT

enum format {
    FORMAT_AUTO,
    FORMAT_LINES,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_JSONL,
    FORMAT_U64LE,
    FORMAT_HASHES
};
enum { NAMED_FORMATS = FORMAT_HASHES };
extern const char *const format_names[NAMED_FORMATS];

struct input_options {
    enum format format;
    const char *column;  /* a name or a number from 1; NULL for none */
    char delimiter;      /* 0 to find out; ' ' for runs of spaces and tabs */
    const char *comment; /* NULL for none */
    bool no_quotes;
    bool side_list; /* only so that messages name the right options */
};

struct input_file {
    char *path; /* "-" for stdin */
    struct stat status;
    uint64_t begin, end; /* a range of whole lines or records; both 0 for the whole file */
};

struct input_list {
    struct input_file *files;
    size_t count;
};

/* Appends a file, stdin, or the files under a directory in the order of their names. */
xorpack_status input_list_add(struct input_list *list, const char *path, xorpack_error *error);
void input_list_free(struct input_list *list);

static inline bool input_is_stdin(const struct input_file *file) {
    return !strcmp(file->path, "-");
}

enum packing { PACKING_NONE, PACKING_GZIP, PACKING_ZSTD };

/* What a name's extensions say. */
enum format format_of_name(const char *path);
enum packing packing_of_name(const char *path);
