#include "formats/source/chunker.h"

#include "formats/io/system.h"
#include "formats/source/text/json.h"
#include "formats/source/text/lines.h"
#include "formats/source/text/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PLAIN_CHUNK = 256 << 10,       /* read, split and hashed inside the L2 cache */
    DECODED_CHUNK = LARGEST_CHUNK, /* fewer turns, since each moves the decoder to another core */
    SHORT_TURN_SPINS = 100000,
    WORD = 8,
};

void chunker_close(struct chunker *chunker) {
    file_close_records(&chunker->file);
    free(chunker->carry);
}

static bool can_be_cut(const struct opened_file *file) {
    const struct dialect *dialect = &file->dialect;
    return file->seekable && dialect->format != FORMAT_HASHES && !dialect->bare_returns &&
           dialect_is_by_lines(dialect);
}

/* Moves *offset on to where a record starts, or to the end of the file. */
static xorpack_status find_record(const struct opened_file *file, uint64_t *offset, char *buffer,
                                  xorpack_error *error) {
    uint64_t size = (uint64_t)file->status.st_size;
    *offset = min_u64(max_u64(*offset, file->first_byte), size);
    if (file_is_binary(file)) *offset = min_u64(round_up(*offset, WORD), size);
    if (file_is_binary(file) || *offset == file->first_byte || *offset == size) return XORPACK_OK;
    ssize_t got = read_fully(file->fd, buffer, MAX_LINE + 1, *offset - 1);
    if (got < 0) return error_from_errno(error, "read", file->path);
    const char *newline = memchr(buffer, '\n', (size_t)got);
    *offset = newline ? *offset + (uint64_t)(newline - buffer) : size;
    return XORPACK_OK;
}

static xorpack_status find_share(struct chunker *chunker, char *buffer, xorpack_error *error) {
    struct opened_file *file = &chunker->file;
    struct byte_range *records = &chunker->records;
    *records = chunker->share;
    TRY(find_record(file, &records->begin, buffer, error));
    TRY(find_record(file, &records->end, buffer, error));
    records->end = max_u64(records->begin, records->end);
    chunker->at_first_record = records->begin == file->first_byte;
    if (chunker->at_first_record) return XORPACK_OK;
    size_t length = strlen(file->name.text);
    snprintf(file->name.text + length, sizeof file->name.text - length, " (from byte %" PRIu64 ")",
             records->begin);
    chunker->next_line = 1;
    return XORPACK_OK;
}

static xorpack_status open_chunks(struct chunker *chunker, const struct chunk_request *request,
                                  xorpack_error *error) {
    struct opened_file *file = &chunker->file;
    struct skipped counted_elsewhere = {0};
    struct skipped *skipped = chunker->share.begin ? &counted_elsewhere : request->skipped;
    TRY(file_open_records(file, request->rules, request->buffer + MAX_LINE, skipped, error));
    chunker->next_line = file->first_line;
    chunker->at_first_record = true;
    chunker->records = (struct byte_range){file->first_byte, (uint64_t)file->status.st_size};
    chunker->chunk_size = request->rules->chunk_size;
    if (!chunker->chunk_size) chunker->chunk_size = file->seekable ? PLAIN_CHUNK : DECODED_CHUNK;

    if (can_be_cut(file)) TRY(find_share(chunker, request->buffer, error));
    else if (chunker->share.begin) chunker->finished = true;
    /* Most files of a large folder are already in memory, whole. */
    bool all_held =
        file->stream->ended && !chunker->share.begin && chunker->share.end == UINT64_MAX;
    chunker->positioned = file->seekable && !all_held;
    return XORPACK_OK;
}

struct fresh {
    char *bytes;
    size_t size;
    struct survey survey;
    bool last;
};

static xorpack_status changed(const struct opened_file *file, xorpack_error *error) {
    return error_set(error, BAD_INPUT, "%s changed while it was read; wait until it is complete",
                     file->name.text);
}

static xorpack_status read_fresh(struct chunker *chunker, uint64_t ticket, struct fresh *fresh,
                                 xorpack_error *error) {
    const struct opened_file *file = &chunker->file;
    if (chunker->positioned) {
        struct byte_range records = chunker->records;
        uint64_t offset = min_u64(records.begin + ticket * chunker->chunk_size, records.end);
        fresh->size = min_u64(chunker->chunk_size, records.end - offset);
        fresh->last = offset + fresh->size == records.end;
        ssize_t got = read_fully(file->fd, fresh->bytes, fresh->size, offset);
        if (got < 0) return error_from_errno(error, "read", file->path);
        if ((size_t)got < fresh->size) return changed(file, error);
    } else {
        TRY(stream_read(file->stream, fresh->bytes, chunker->chunk_size, &fresh->size, error));
        fresh->last = stream_exhausted(file->stream);
    }
    if (file->dialect.bare_returns) returns_to_newlines(fresh->bytes, fresh->size);
    if (!file_is_binary(file))
        fresh->survey = KERNEL_PICK(survey_text)((struct text){fresh->bytes, fresh->size});
    return XORPACK_OK;
}

static xorpack_status check_ending(const struct opened_file *file, size_t left_over,
                                   xorpack_error *error) {
    struct stat now;
    if (S_ISREG(file->status.st_mode) && !fstat(file->fd, &now) &&
        (now.st_size != file->status.st_size ||
         memcmp(&now.st_mtim, &file->status.st_mtim, sizeof now.st_mtim) != 0))
        return changed(file, error);
    if (!left_over) return XORPACK_OK;
    return error_set(
        error, BAD_INPUT,
        "%s ends %zu bytes into an 8-byte record, so it is cut short or in another format",
        file->name.text, left_over);
}

/* No chunk is longer than MAX_LINE, so only the record that was carried in can be. */
static xorpack_status check_lengths(const struct chunker *chunker, struct text all, size_t whole,
                                    xorpack_error *error) {
    bool array = chunker->file.dialect.array;
    bool long_line = !array && all.length > MAX_LINE && !memchr(all.bytes, '\n', MAX_LINE + 1);
    if (!long_line && all.length - whole <= MAX_LINE) return XORPACK_OK;
    const char *problem = long_line ? "a line is longer than 1 MiB; keys must be one to a line"
                          : array   ? "an element of the array does not end within 1 MiB"
                                    : "a quote is not closed within 1 MiB";
    uint64_t line = chunker->next_line + (long_line ? 0 : count_lines(text_first(all, whole)));
    return error_set(error, BAD_INPUT, "%s:%" PRIu64 ": %s", chunker->file.name.text, line,
                     problem);
}

static size_t whole_records(const struct opened_file *file, struct text text, bool last) {
    if (file_is_binary(file)) return text.length / WORD * WORD;
    if (last) return text.length;
    if (file->dialect.array) return KERNEL_PICK(whole_elements)(text);
    const char *newline = memrchr(text.bytes, '\n', text.length);
    struct text lines = text_between(text.bytes, newline ? newline + 1 : text.bytes);
    return dialect_is_by_lines(&file->dialect) ? lines.length
                                               : KERNEL_PICK(whole_rows)(&file->dialect, lines);
}

/* The carry and the fresh bytes. Text ends in a newline, and so does even an empty end of an array,
 * so that the splitter misses its bracket. */
static struct text join_carry(const struct chunker *chunker, struct fresh fresh) {
    char *first = fresh.bytes - chunker->carry_size, *end = fresh.bytes + fresh.size;
    if (chunker->carry_size) memcpy(first, chunker->carry, chunker->carry_size);
    bool open_ended = end > first ? end[-1] != '\n' : chunker->file.dialect.array;
    if (fresh.last && open_ended && !file_is_binary(&chunker->file)) *end++ = '\n';
    memset(end, 0, TEXT_PADDING);
    return text_between(first, end);
}

static xorpack_status keep_carry(struct chunker *chunker, struct text rest, xorpack_error *error) {
    chunker->carry_size = rest.length;
    if (!rest.length) return XORPACK_OK;
    char *carry = realloc(chunker->carry, rest.length);
    if (!carry) return error_no_memory(error);
    chunker->carry = memcpy(carry, rest.bytes, rest.length);
    return XORPACK_OK;
}

static xorpack_status cut_chunk(struct chunker *chunker, struct fresh fresh, struct chunk *chunk,
                                xorpack_error *error) {
    const struct opened_file *file = &chunker->file;
    struct text all = join_carry(chunker, fresh);
    size_t whole = whole_records(file, all, fresh.last);
    struct text rest = text_from(all, whole);
    if (!file_is_binary(file)) TRY(check_lengths(chunker, all, whole, error));
    if (fresh.last) TRY(check_ending(file, rest.length, error));
    TRY(keep_carry(chunker, rest, error));

    struct survey carried = KERNEL_PICK(survey_text)(text_between(all.bytes, fresh.bytes));
    *chunk = (struct chunk){
        .file = file,
        .records = text_first(all, whole),
        .first_line = chunker->next_line,
        .survey = {.any_return = carried.any_return || fresh.survey.any_return,
                   .any_odd_byte = carried.any_odd_byte || fresh.survey.any_odd_byte},
        .opens_file = chunker->at_first_record,
        .ends_file = fresh.last};
    chunker->next_line += carried.newlines + fresh.survey.newlines - count_lines(rest);
    chunker->at_first_record &= !whole;
    memset((char *)rest.bytes, 0, TEXT_PADDING);
    return XORPACK_OK;
}

static uint64_t bytes_newly_read(struct chunker *chunker, size_t fresh_size) {
    off_t position = chunker->file.seekable ? -1 : lseek(chunker->file.fd, 0, SEEK_CUR);
    uint64_t more = position < 0 ? fresh_size : (uint64_t)position - chunker->bytes_read;
    chunker->bytes_read += more;
    return more;
}

/* The stream goes at once, since another thread may be waiting for its window. */
static void finish(struct chunker *chunker) {
    struct opened_file *file = &chunker->file;
    if (file->stream) chunker->drained = stream_drained(file->stream);
    stream_close(file->stream);
    file->stream = NULL;
    chunker->finished = true;
}

xorpack_status chunker_read(struct chunker *chunker, const struct chunk_request *request,
                            struct chunk *chunk, xorpack_error *error) {
    struct fresh fresh = {.bytes = request->buffer + MAX_LINE};
    bool early = chunker->positioned;
    xorpack_status status =
        early ? read_fresh(chunker, request->ticket, &fresh, error) : XORPACK_OK;
    *chunk = (struct chunk){0};

    turn_wait(&chunker->turn, request->ticket, early ? SHORT_TURN_SPINS : 0);
    if (!request->ticket) status = open_chunks(chunker, request, error);
    if (!chunker->finished) {
        if (!status && !early) status = read_fresh(chunker, request->ticket, &fresh, error);
        if (!status) status = cut_chunk(chunker, fresh, chunk, error);
        if (!status) *request->progress += bytes_newly_read(chunker, fresh.size);
    }
    if (status || fresh.last || chunker->finished) finish(chunker);
    turn_pass(&chunker->turn);
    return status;
}
