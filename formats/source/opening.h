/* Opens one file, and reads it as far as its first record. */
#pragma once

#include "formats/source/decode/unwrap.h"
#include "formats/source/saved.h"
#include "formats/source/skipped.h"

enum { LARGEST_HEAD = 256 << 10 };

/* What all the files of a source are read with. */
struct reading_rules {
    struct input_options input;
    struct read_options read;
    bool excludes;
    struct windows windows;
    _Atomic uint64_t bad_rows; /* so far, on all threads */
    size_t chunk_size;         /* 0 for what is fastest */
};

struct opened_file {
    /* Set by the caller: */
    const char *path;
    int fd; /* -1 for the path to be opened */
    uint64_t number;
    struct shown name;
    /* Set on opening: */
    bool owns_fd;
    struct stat status;
    bool seekable; /* its records are the file's own bytes */
    struct stream *stream;
    struct dialect dialect;
    struct saved_header saved;
    uint64_t first_byte, first_line; /* of the records */
};

/* Counts the lines above the records in `skipped`. `room` has LARGEST_HEAD + TEXT_PADDING + 1
 * bytes. Close the file whatever the status. */
xorpack_status file_open_records(struct opened_file *file, struct reading_rules *rules, char *room,
                                 struct skipped *skipped, xorpack_error *error);
void file_close_records(struct opened_file *file);

static inline bool file_is_binary(const struct opened_file *file) {
    return file->dialect.format == FORMAT_U64LE || file->dialect.format == FORMAT_HASHES;
}

void returns_to_newlines(char *bytes, size_t size);
