#include "formats/source/chunker.h"

#include "formats/io/system.h"
#include "formats/source/text/returns.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    PLAIN_CHUNK = 256 << 10,  /* read, split and hashed inside the L2 cache */
    DECODED_CHUNK = MAX_LINE, /* fewer turns, since each moves the decoder to another core */
    SHORT_TURN_SPINS = 100000,
};

void chunker_init(struct chunker *chunker, const struct input_file *file) {
    *chunker = (struct chunker){
        .file = file, .fd = -1, .name = show(input_is_stdin(file) ? "stdin" : file->path)};
    size_t length = strlen(chunker->name.text);
    if (file->begin)
        snprintf(chunker->name.text + length, sizeof chunker->name.text - length,
                 " (from byte %" PRIu64 ")", file->begin);
}

void chunker_close(struct chunker *chunker) {
    stream_close(chunker->stream);
    dialect_free(&chunker->dialect);
    if (chunker->fd >= 0 && !input_is_stdin(chunker->file)) close(chunker->fd);
    free(chunker->carry);
}

xorpack_status chunker_open(struct chunker *chunker, const struct reader_options *options,
                            char *buffer, xorpack_error *error) {
    const struct input_file *file = chunker->file;
    chunker->fd = input_is_stdin(file) ? STDIN_FILENO : open_to_read(file->path, 0);
    if (chunker->fd < 0 || fstat(chunker->fd, &chunker->status))
        return error_from_errno(error, "open", file->path);
    bool regular = S_ISREG(chunker->status.st_mode) && chunker->status.st_size > 0 &&
                   !lseek(chunker->fd, 0, SEEK_CUR);
    if (S_ISFIFO(chunker->status.st_mode)) fcntl(chunker->fd, F_SETPIPE_SZ, MAX_LINE);

    TRY(stream_from_fd(&chunker->stream, chunker->fd, chunker->name.text, error));
    chunker->stream->eager = options->in_order && !regular && options->input.format != FORMAT_U64LE;
    TRY(dialect_detect(&chunker->dialect, &chunker->stream, file->path, &options->input,
                       options->rule.type, options->window_log ? options->window_log : 23, buffer,
                       error));
    chunker->stream->taken += chunker->dialect.skipped_bytes;
    chunker->next_line = 1 + chunker->dialect.skipped_lines;
    chunker->begin = max_u64(file->begin, chunker->dialect.skipped_bytes);
    chunker->end = file->end ? file->end : (uint64_t)chunker->status.st_size;
    chunker->chunk_size = options->chunk_size      ? options->chunk_size
                          : chunker->stream->under ? DECODED_CHUNK
                                                   : PLAIN_CHUNK;
    chunker->positioned = regular && !chunker->stream->under;
    return XORPACK_OK;
}

struct fresh {
    char *bytes;
    size_t size;
    struct line_ends ends;
    bool last;
};

static xorpack_status changed(const struct chunker *chunker, xorpack_error *error) {
    return error_set(error, BAD_INPUT, "%s changed while it was read; wait until it is complete",
                     chunker->name.text);
}

static xorpack_status read_fresh(struct chunker *chunker, uint64_t ticket, struct fresh *fresh,
                                 xorpack_error *error) {
    if (chunker->positioned) {
        uint64_t offset = min_u64(chunker->begin + ticket * chunker->chunk_size, chunker->end);
        fresh->size = min_u64(chunker->chunk_size, chunker->end - offset);
        fresh->last = offset + fresh->size == chunker->end;
        ssize_t got = read_fully(chunker->fd, fresh->bytes, fresh->size, offset);
        if (got < 0) return error_from_errno(error, "read", chunker->file->path);
        if ((size_t)got < fresh->size) return changed(chunker, error);
    } else {
        TRY(stream_read(chunker->stream, fresh->bytes, chunker->chunk_size, &fresh->size, error));
        fresh->last = stream_exhausted(chunker->stream);
    }
    if (chunker->dialect.bare_cr) returns_to_newlines(fresh->bytes, fresh->size);
    if (!dialect_is_binary(&chunker->dialect))
        fresh->ends = KERNEL_PICK(survey_line_ends)((struct text){fresh->bytes, fresh->size});
    return XORPACK_OK;
}

static xorpack_status check_ending(const struct chunker *chunker, size_t left_over,
                                   xorpack_error *error) {
    struct stat now;
    if (S_ISREG(chunker->status.st_mode) && !fstat(chunker->fd, &now) &&
        (now.st_size != chunker->status.st_size ||
         memcmp(&now.st_mtim, &chunker->status.st_mtim, sizeof now.st_mtim) != 0))
        return changed(chunker, error);
    if (!left_over) return XORPACK_OK;
    return error_set(
        error, BAD_INPUT,
        "%s ends %zu bytes into an 8-byte record, so it is cut short or in another format",
        chunker->name.text, left_over);
}

/* No chunk is longer than MAX_LINE, so only the line that was carried in can be. */
static xorpack_status check_lengths(const struct chunker *chunker, struct text all, size_t whole,
                                    xorpack_error *error) {
    bool long_line = all.length > MAX_LINE && !memchr(all.bytes, '\n', MAX_LINE + 1);
    if (!long_line && all.length - whole <= MAX_LINE) return XORPACK_OK;
    return error_set(error, BAD_INPUT, "%s:%" PRIu64 ": %s", chunker->name.text, chunker->next_line,
                     long_line ? "a line is longer than 1 MiB; keys must be one to a line"
                               : "a quote is not closed within 1 MiB; close it, or use --no-quotes "
                                 "if quotes are text");
}

static xorpack_status cut_chunk(struct chunker *chunker, struct fresh fresh, struct chunk *chunk,
                                xorpack_error *error) {
    bool binary = dialect_is_binary(&chunker->dialect);
    char *first = fresh.bytes - chunker->carry_size, *end = fresh.bytes + fresh.size;
    if (chunker->carry_size) memcpy(first, chunker->carry, chunker->carry_size);
    if (fresh.last && !binary && end > first && end[-1] != '\n') *end++ = '\n';
    struct text all = text_between(first, end);
    size_t whole = binary       ? all.length / 8 * 8
                   : fresh.last ? all.length
                                : KERNEL_PICK(whole_records)(&chunker->dialect, all);
    struct text rest = text_between(first + whole, end);
    if (!binary) TRY(check_lengths(chunker, all, whole, error));
    if (fresh.last) TRY(check_ending(chunker, rest.length, error));

    char *carry = realloc(chunker->carry, rest.length + 1);
    if (!carry) return error_no_memory(error);
    struct line_ends carried = KERNEL_PICK(survey_line_ends)(text_between(first, fresh.bytes));
    *chunk = (struct chunk){.dialect = &chunker->dialect,
                            .name = chunker->name.text,
                            .records = {first, whole},
                            .first_line = chunker->next_line,
                            .any_return = carried.any_return || fresh.ends.any_return};
    chunker->next_line += carried.newlines + fresh.ends.newlines - count_lines(rest);
    chunker->carry = memcpy(carry, rest.bytes, rest.length);
    chunker->carry_size = rest.length;
    memset(first + whole, 0, TEXT_PADDING);
    return XORPACK_OK;
}

static uint64_t bytes_newly_read(struct chunker *chunker, size_t fresh_size) {
    off_t position = chunker->positioned ? -1 : lseek(chunker->fd, 0, SEEK_CUR);
    uint64_t more = position < 0 ? fresh_size : (uint64_t)position - chunker->bytes_read;
    chunker->bytes_read += more;
    return more;
}

xorpack_status chunker_read(struct chunker *chunker, uint64_t ticket,
                            const struct reader_options *options, char *buffer, struct chunk *chunk,
                            _Atomic uint64_t *progress, xorpack_error *error) {
    struct fresh fresh = {.bytes = buffer + MAX_LINE};
    bool early = chunker->positioned;
    xorpack_status status = early ? read_fresh(chunker, ticket, &fresh, error) : XORPACK_OK;
    *chunk = (struct chunk){0};

    turn_wait(&chunker->turn, ticket, early ? SHORT_TURN_SPINS : 0);
    if (!chunker->finished) {
        if (!ticket) status = chunker_open(chunker, options, fresh.bytes, error);
        if (!status && !early) status = read_fresh(chunker, ticket, &fresh, error);
        if (!status) status = cut_chunk(chunker, fresh, chunk, error);
        if (!status) *progress += bytes_newly_read(chunker, fresh.size);
        chunker->finished = status || fresh.last;
    }
    turn_pass(&chunker->turn);
    return status;
}
