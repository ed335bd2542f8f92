#include "formats/source/file_source.h"

#include "formats/io/files.h"
#include "formats/io/signature.h"
#include "formats/source/command.h"
#include "formats/source/cursors.h"
#include "formats/source/text/names.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BYTES_A_THREAD = 512 << 10, ANY_THREADS = 1 << 16, FILES_LOOKED_AT = 8 };

struct file_source {
    struct source source;
    struct listing listing;
    struct file_reading reading;
    /* For a command: */
    char *line, *directory, *name;
    struct running_command command;
};

static xorpack_status begin(struct source *source, const struct read_options *options,
                            xorpack_error *error) {
    struct file_source *files = (struct file_source *)source;
    file_reading_begin(&files->reading, options);
    files->reading.rules.excludes = source->excludes;
    if (!files->line) return XORPACK_OK;
    TRY(command_start(&files->command, files->line, files->directory, files->name, error));
    files->reading.pipe = files->command.output;
    return XORPACK_OK;
}

static struct cursor *join(struct source *source, struct sink sink) {
    return file_cursor_join(&((struct file_source *)source)->reading, sink);
}

static bool settled(const struct source *source) {
    return ((const struct file_source *)source)->reading.settled;
}

static uint64_t progress(const struct source *source) {
    return ((const struct file_source *)source)->reading.progress;
}

static xorpack_status check_bad_share(const struct file_reading *reading,
                                      const struct source_totals *totals, xorpack_error *error) {
    double allowed = reading->rules.input.max_bad_percent;
    uint64_t rows = totals->bad + totals->keys;
    if (allowed <= 0 || 100 * (double)totals->bad <= allowed * (double)rows) return XORPACK_OK;
    return error_set(error, BAD_INPUT,
                     "%s is the first of %" PRIu64 " bad rows among %" PRIu64
                     ", which is more than " SETTING_IS("max-bad", "%g%%") " allows",
                     reading->skipped.first_bad[0].text, totals->bad, rows, allowed);
}

/* One task's share may well have no good row, and so may a few questions. */
static xorpack_status refuse_only_bad_rows(const struct file_reading *reading,
                                           const struct source_totals *totals,
                                           xorpack_error *error) {
    bool whole = reading->share.end == UINT64_MAX && !reading->rules.read.questions;
    if (!whole || totals->keys || !totals->bad) return XORPACK_OK;
    return error_set(
        error, BAD_INPUT,
        "%s is a bad row, and no row is good. Leave out " SETTING("max-bad") " to see the cause",
        reading->skipped.first_bad[0].text);
}

static xorpack_status finish(struct source *source, struct source_totals *totals,
                             xorpack_error *error) {
    struct file_source *files = (struct file_source *)source;
    const struct file_reading *reading = &files->reading;
    *totals = reading->totals;
    totals->window_wanted = reading->rules.windows.wanted;
    skipped_report(&reading->skipped, &files->listing, totals);

    /* A command's failure explains whatever was wrong with the end of its output. */
    if (files->command.pid && reading->pipe_drained)
        TRY(command_wait(&files->command, files->name, error));
    command_stop(&files->command);
    TRY(file_reading_result(reading, error));
    TRY(refuse_only_bad_rows(reading, totals, error));
    return check_bad_share(reading, totals, error);
}

static void free_source(struct source *source) {
    struct file_source *files = (struct file_source *)source;
    command_stop(&files->command);
    listing_free(&files->listing);
    free(files->line);
    free(files->directory);
    free(files->name);
    free(files);
}

static const struct source_kind file_kind = {
    .begin = begin,
    .join = join,
    .step = file_cursor_step,
    .leave = file_cursor_leave,
    .settled = settled,
    .progress = progress,
    .finish = finish,
    .free = free_source,
};

static struct file_source *create(const struct input_options *options) {
    struct file_source *files = calloc(1, sizeof *files);
    if (!files) return NULL;
    files->source = (struct source){.kind = &file_kind,
                                    .unit = "bytes",
                                    .most_threads = ANY_THREADS,
                                    .memory = sizeof *files,
                                    .cursor_memory = file_cursor_memory(),
                                    .may_decompress = true};
    files->reading.rules.input = *options;
    files->reading.share.end = UINT64_MAX;
    return files;
}

/* The first bytes of a file, or none if reading them would take them from a pipe. */
static xorpack_status peek_at(const struct listed_file *file, char bytes[SAVED_HEADER_SIZE],
                              struct text *start, xorpack_error *error) {
    *start = (struct text){bytes, file->size && !path_is_stdin(file->path) ? SAVED_HEADER_SIZE : 0};
    return start->length ? file_read_start(file->path, bytes, &start->length, error) : XORPACK_OK;
}

static xorpack_status find_compression(const struct listing *listing, bool *may_decompress,
                                       xorpack_error *error) {
    struct listed_file file = {0};
    *may_decompress = listing->count > FILES_LOOKED_AT || *listing->first_irregular.text;
    while (!*may_decompress && listing_next(listing, &file)) {
        char bytes[SAVED_HEADER_SIZE];
        struct text start;
        TRY(peek_at(&file, bytes, &start, error));
        *may_decompress = may_be_compressed(file.path, start);
    }
    return XORPACK_OK;
}

static xorpack_status list_files(struct file_source *files, const char *const *paths, size_t count,
                                 xorpack_error *error) {
    struct source *source = &files->source;
    struct listing *listing = &files->listing;
    for (size_t i = 0; i < count; i++) TRY(listing_add(listing, paths[i], error));
    files->reading.listing = listing;
    source->memory += listing->size;
    source->piped = listing->has_pipe;
    if (!*listing->first_irregular.text) {
        uint64_t useful = listing->total_size / BYTES_A_THREAD + max_u64(listing->count, 1);
        source->size = listing->total_size;
        source->most_threads = (unsigned)min_u64(useful, ANY_THREADS);
    }
    return find_compression(listing, &source->may_decompress, error);
}

/* Gives the source to the caller, or frees it after a failure. */
static xorpack_status hand_over(struct file_source *files, xorpack_status status,
                                struct source **source) {
    *source = status ? NULL : &files->source;
    if (status && files) free_source(&files->source);
    return status;
}

xorpack_status source_of_files(struct source **source, const char *const *paths, size_t count,
                               const struct input_options *options, xorpack_error *error) {
    struct file_source *files = create(options);
    return hand_over(files, files ? list_files(files, paths, count, error) : error_no_memory(error),
                     source);
}

static xorpack_status take_share(struct file_source *files, unsigned task, unsigned tasks,
                                 xorpack_error *error) {
    struct listing *listing = &files->listing;
    if (*listing->first_irregular.text)
        return error_set(error, BAD_INPUT,
                         "%s is not a regular file, so tasks cannot read it; save it to one first",
                         listing->first_irregular.text);
    unsigned __int128 total = listing->total_size + listing->count;
    struct byte_range *share = &files->reading.share;
    *share = (struct byte_range){(uint64_t)(total * task / tasks),
                                 (uint64_t)(total * (task + 1) / tasks)};
    files->source.size = share->end - share->begin;
    if (task) listing->passed_over = 0; /* the first task tells of them */
    return XORPACK_OK;
}

xorpack_status source_of_share(struct source **source, const char *const *paths, size_t count,
                               const struct input_options *options, unsigned task, unsigned tasks,
                               xorpack_error *error) {
    TRY(source_of_files(source, paths, count, options, error));
    struct file_source *files = (struct file_source *)*source;
    return hand_over(files, take_share(files, task, tasks, error), source);
}

xorpack_status source_of_command(struct source **source, const char *command, const char *directory,
                                 const char *name, const struct input_options *options,
                                 xorpack_error *error) {
    struct file_source *files = create(options);
    if (!files) return hand_over(files, error_no_memory(error), source);
    files->line = strdup(command);
    files->directory = directory ? strdup(directory) : NULL;
    files->name = strdup(name);
    files->reading.pipe_name = files->name;
    bool copied = files->line && files->name && (files->directory || !directory);
    return hand_over(files, copied ? XORPACK_OK : error_no_memory(error), source);
}

static const struct listing *listing_of(const struct source *source) {
    static const struct listing none;
    return source->kind == &file_kind ? &((const struct file_source *)source)->listing : &none;
}

bool source_reads_file(const struct source *source, const struct stat *file) {
    return listing_holds(listing_of(source), file);
}

bool source_reads_stdin(const struct source *source) { return listing_of(source)->has_stdin; }

uint64_t source_fingerprint(const struct source *source) { return listing_of(source)->fingerprint; }

xorpack_status source_imply_rule(const struct source *source, struct key_rule *rule,
                                 xorpack_error *error) {
    if (source->kind != &file_kind) return XORPACK_OK;
    enum format format = ((const struct file_source *)source)->reading.rules.input.format;
    if (format == FORMAT_U64LE) rule->type = XORPACK_KEYS_INT;
    if (format == FORMAT_PWNED) rule->type = XORPACK_KEYS_HEX;
    struct listed_file file = {0};
    for (int i = 0; i < FILES_LOOKED_AT && listing_next(listing_of(source), &file); i++) {
        char bytes[SAVED_HEADER_SIZE];
        struct text start;
        struct saved_header header;
        if (!format && format_of_name(file.path) == FORMAT_U64LE) rule->type = XORPACK_KEYS_INT;
        TRY(peek_at(&file, bytes, &start, error));
        if (file_kind_of(start.bytes, start.length) != FILE_HASHES) continue;
        TRY(saved_header_decode(&header, start, show(file.path).text, error));
        *rule = header.rule;
        break;
    }
    return XORPACK_OK;
}

void source_set_chunk_size(struct source *source, size_t size) {
    ((struct file_source *)source)->reading.rules.chunk_size = size;
}
