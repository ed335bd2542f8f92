#include "formats/source/cursors.h"

#include <stdlib.h>

enum { FLUSH_SPINS = 100000, TICKET_BITS = 36 };

struct open_file {
    struct chunker chunker;
    uint64_t tickets;
    unsigned users;
    struct saved_sums saved;
    LIST_ENTRY(open_file) others;
    char path[];
};

struct file_cursor {
    struct file_reading *reading;
    struct open_file *file;
    struct sink sink;
    bool sink_failed;
    struct chunk_reader reader;
    _Alignas(64) char buffer[CHUNK_BUFFER_SIZE];
};

uint64_t file_cursor_memory(void) {
    return sizeof(struct file_cursor) + sizeof(struct open_file) + CHUNKER_MEMORY;
}

/* A chunk's order in the input. A failure that is not the input's comes before all of them. */
static uint64_t order_of(uint64_t file, uint64_t ticket) {
    return (file << TICKET_BITS) + ticket + 1;
}
static const uint64_t before_input = 0, after_input = UINT64_MAX - 1;

static void record_error(struct file_reading *reading, uint64_t order, const xorpack_error *error) {
    if (order >= reading->error_order) return;
    reading->error = *error;
    reading->error_order = order;
}

void file_reading_begin(struct file_reading *reading, const struct read_options *options) {
    reading->rules.read = *options;
    windows_init(&reading->rules.windows, options->window_memory);
    reading->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    reading->totals.rule = options->rule;
    reading->settled = options->rule.type != XORPACK_KEYS_HEX || options->rule.digest_length;
    reading->first_key_order = reading->error_order = UINT64_MAX;
}

static xorpack_status take_batch(void *context, const struct batch *batch, xorpack_error *error) {
    struct file_cursor *cursor = context;
    xorpack_status status = cursor->sink.take(cursor->sink.context, batch, error);
    cursor->sink_failed |= status != XORPACK_OK;
    return status;
}

struct cursor *file_cursor_join(struct file_reading *reading, struct sink sink) {
    struct file_cursor *cursor = aligned_alloc(_Alignof(struct file_cursor), sizeof *cursor);
    if (!cursor) return NULL;
    cursor->reading = reading;
    cursor->file = NULL;
    cursor->sink = sink;
    cursor->sink_failed = false;
    cursor->reader.rules = &reading->rules;
    cursor->reader.skipped = (struct skipped){0};
    hasher_init(&cursor->reader.hasher, &reading->rules.read,
                (struct sink){.take = take_batch, .context = cursor});
    return (struct cursor *)cursor;
}

static void close_file(struct file_reading *reading, struct open_file *file) {
    const struct opened_file *opened = &file->chunker.file;
    xorpack_error error;
    if (!file->chunker.finished) {
        error_fill(&error, XORPACK_ERROR_CANCELLED, "%s was not read to its end",
                   opened->name.text);
        record_error(reading, after_input, &error);
    } else if (opened->dialect.format == FORMAT_HASHES && !file->chunker.share.begin &&
               memcmp(&file->saved, &opened->saved.sums, sizeof file->saved) != 0) {
        error_fill(&error, XORPACK_ERROR_DAMAGED, "%s: these saved hashes are damaged or cut short",
                   opened->name.text);
        record_error(reading, order_of(opened->number, file->tickets), &error);
    }
    const struct stream *stream = opened->stream;
    reading->pipe_drained = stream ? stream_drained(stream) : file->chunker.drained;
    LIST_REMOVE(file, others);
    chunker_close(&file->chunker);
    free(file);
}

static void leave_file(struct file_cursor *cursor) {
    struct open_file *file = cursor->file;
    cursor->file = NULL;
    if (file && !--file->users) close_file(cursor->reading, file);
}

/* Moves on to the next listed file that has a part in our share. */
static bool next_listed(struct file_reading *reading, struct byte_range *part) {
    const struct byte_range share = reading->share;
    while (share.begin < share.end && reading->listed_offset < share.end &&
           listing_next(reading->listing, &reading->listed)) {
        uint64_t begin = reading->listed_offset, end = begin + reading->listed.size + 1;
        reading->listed_offset = end;
        *part = (struct byte_range){max_u64(share.begin, begin) - begin,
                                    share.end >= end ? UINT64_MAX : share.end - begin};
        if (end > share.begin) return true;
    }
    return false;
}

static struct open_file *begin_file(struct file_reading *reading) {
    struct byte_range part = {0, UINT64_MAX};
    reading->all_begun = reading->listing ? !next_listed(reading, &part) : reading->files_begun;
    if (reading->all_begun) return NULL;
    const char *path = reading->listing ? reading->listed.path : "-";
    struct open_file *file = calloc(1, sizeof *file + strlen(path) + 1);
    if (!file) {
        xorpack_error error;
        (void)error_no_memory(&error);
        record_error(reading, before_input, &error);
        return NULL;
    }
    struct opened_file *opened = &file->chunker.file;
    opened->path = memcpy(file->path, path, strlen(path) + 1);
    opened->fd = reading->listing ? -1 : reading->pipe;
    opened->number = reading->files_begun++;
    opened->name = show(!reading->listing     ? reading->pipe_name
                        : path_is_stdin(path) ? "stdin"
                                              : path);
    file->chunker.share = part;
    LIST_INSERT_HEAD(&reading->open, file, others);
    return file;
}

/* After an error, the files before it are still read, since they may hold an earlier one. */
static bool has_more(const struct file_reading *reading, const struct open_file *file) {
    return !file->chunker.finished && reading->error_order != after_input &&
           order_of(file->chunker.file.number, file->tickets) < reading->error_order;
}

static struct open_file *choose_file(struct file_reading *reading) {
    struct open_file *least_used = NULL;
    for (struct open_file *file = LIST_FIRST(&reading->open); file; file = LIST_NEXT(file, others))
        if (has_more(reading, file) && (!least_used || file->users < least_used->users))
            least_used = file;
    if (reading->error.status || (least_used && reading->rules.read.in_order)) return least_used;
    struct open_file *fresh = begin_file(reading);
    return fresh || reading->error.status ? fresh : least_used;
}

struct claim {
    uint64_t ticket;   /* in the cursor's file */
    uint64_t sequence; /* among the chunks of all files */
};

static bool claim_chunk(struct file_cursor *cursor, struct claim *claim) {
    struct file_reading *reading = cursor->reading;
    pthread_mutex_lock(&reading->lock);
    if (cursor->file && !has_more(reading, cursor->file)) leave_file(cursor);
    if (!cursor->file) {
        cursor->file = choose_file(reading);
        if (cursor->file) cursor->file->users++;
    }
    if (cursor->file) *claim = (struct claim){cursor->file->tickets++, reading->next_sequence++};
    cursor->reader.hasher.totals.rule = reading->totals.rule;
    pthread_mutex_unlock(&reading->lock);
    return cursor->file;
}

/* Returns whether the chunk's output is still wanted. `error` is NULL if there was none. */
static bool report_chunk(struct file_cursor *cursor, uint64_t order, const xorpack_error *error) {
    struct file_reading *reading = cursor->reading;
    struct hasher *hasher = &cursor->reader.hasher;
    pthread_mutex_lock(&reading->lock);
    if (error) record_error(reading, cursor->sink_failed ? before_input : order, error);
    if (hasher->totals.keys && order < reading->first_key_order) {
        reading->totals.first_key = hasher->totals.first_key;
        reading->first_key_order = order;
    }
    hasher_collect(hasher, &reading->totals);
    if (reading->totals.rule.digest_length) reading->settled = true;
    saved_sums_merge(&cursor->file->saved, cursor->reader.saved);
    bool wanted = order <= reading->error_order;
    pthread_mutex_unlock(&reading->lock);
    return wanted;
}

static void flush_sink(struct file_cursor *cursor) {
    xorpack_error error;
    if (!cursor->sink.flush || !cursor->sink.flush(cursor->sink.context, &error)) return;
    pthread_mutex_lock(&cursor->reading->lock);
    record_error(cursor->reading, before_input, &error);
    pthread_mutex_unlock(&cursor->reading->lock);
}

bool file_cursor_step(struct cursor *any) {
    struct file_cursor *cursor = (struct file_cursor *)any;
    struct file_reading *reading = cursor->reading;
    struct claim claim = {0};
    if (!claim_chunk(cursor, &claim)) return false;

    struct chunker *chunker = &cursor->file->chunker;
    struct chunk_request request = {claim.ticket, &reading->rules, cursor->buffer,
                                    &cursor->reader.skipped, &reading->progress};
    struct chunk chunk;
    xorpack_error error;
    cursor->reader.saved = (struct saved_sums){0};
    xorpack_status status = chunker_read(chunker, &request, &chunk, &error);
    if (!status && chunk.file) status = chunk_read(&cursor->reader, &chunk, &error);

    bool in_order = reading->rules.read.in_order;
    if (in_order) turn_wait(&reading->flush_turn, claim.sequence, FLUSH_SPINS);
    uint64_t order = order_of(chunker->file.number, claim.ticket);
    bool wanted = report_chunk(cursor, order, status ? &error : NULL);
    if (in_order && wanted) flush_sink(cursor);
    if (in_order) turn_pass(&reading->flush_turn);
    return true;
}

void file_cursor_leave(struct cursor *any) {
    struct file_cursor *cursor = (struct file_cursor *)any;
    struct file_reading *reading = cursor->reading;
    pthread_mutex_lock(&reading->lock);
    leave_file(cursor);
    skipped_merge(&reading->skipped, &cursor->reader.skipped);
    pthread_mutex_unlock(&reading->lock);
    free(cursor);
}

xorpack_status file_reading_result(const struct file_reading *reading, xorpack_error *error) {
    if (reading->error.status)
        return error_set(error, reading->error.status, "%s", reading->error.message);
    return reading->all_begun
               ? XORPACK_OK
               : error_set(error, XORPACK_ERROR_CANCELLED, "not all files were read");
}
