#include "formats/input/source.h"

#include "formats/system.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    PLAIN_CHUNK = 256 << 10,  /* read, split and hashed inside the L2 cache */
    DECODED_CHUNK = MAX_LINE, /* fewer turns, since each moves the decoder to another core */
    SHORT_TURN_SPINS = 100000,
};

void source_init(struct source *source, const struct input_file *file) {
    *source = (struct source){
        .file = file, .fd = -1, .name = show(input_is_stdin(file) ? "stdin" : file->path)};
    size_t length = strlen(source->name.text);
    if (file->begin)
        snprintf(source->name.text + length, sizeof source->name.text - length,
                 " (from byte %" PRIu64 ")", file->begin);
}

void source_close(struct source *source) {
    stream_close(source->stream);
    dialect_free(&source->dialect);
    if (source->fd >= 0 && !input_is_stdin(source->file)) close(source->fd);
    free(source->carry);
}

xorpack_status source_open(struct source *source, const struct reader_options *options,
                           char *buffer, xorpack_error *error) {
    const struct input_file *file = source->file;
    source->fd = input_is_stdin(file) ? STDIN_FILENO : open_to_read(file->path, 0);
    if (source->fd < 0 || fstat(source->fd, &source->status))
        return error_from_errno(error, "open", file->path);
    bool regular = S_ISREG(source->status.st_mode) && source->status.st_size > 0 &&
                   !lseek(source->fd, 0, SEEK_CUR);
    if (S_ISFIFO(source->status.st_mode)) fcntl(source->fd, F_SETPIPE_SZ, MAX_LINE);

    TRY(stream_from_fd(&source->stream, source->fd, source->name.text, error));
    source->stream->eager = options->in_order && !regular && options->input.format != FORMAT_U64LE;
    TRY(dialect_detect(&source->dialect, &source->stream, file->path, &options->input,
                       options->rule.type, options->window_log ? options->window_log : 23, buffer,
                       error));
    source->stream->taken += source->dialect.skipped_bytes;
    source->next_line = 1 + source->dialect.skipped_lines;
    source->begin = max_u64(file->begin, source->dialect.skipped_bytes);
    source->end = file->end ? file->end : (uint64_t)source->status.st_size;
    source->chunk_size = options->chunk_size     ? options->chunk_size
                         : source->stream->under ? DECODED_CHUNK
                                                 : PLAIN_CHUNK;
    source->positioned = regular && !source->stream->under;
    return XORPACK_OK;
}

struct fresh {
    char *bytes;
    size_t size, lines;
    bool last;
};

static xorpack_status changed(const struct source *source, xorpack_error *error) {
    return error_set(error, BAD_INPUT, "%s changed while it was read; wait until it is complete",
                     source->name.text);
}

static xorpack_status read_fresh(struct source *source, uint64_t ticket, struct fresh *fresh,
                                 xorpack_error *error) {
    if (source->positioned) {
        uint64_t offset = min_u64(source->begin + ticket * source->chunk_size, source->end);
        fresh->size = min_u64(source->chunk_size, source->end - offset);
        fresh->last = offset + fresh->size == source->end;
        ssize_t got = read_fully(source->fd, fresh->bytes, fresh->size, offset);
        if (got < 0) return error_from_errno(error, "read", source->file->path);
        if ((size_t)got < fresh->size) return changed(source, error);
    } else {
        TRY(stream_read(source->stream, fresh->bytes, source->chunk_size, &fresh->size, error));
        fresh->last = stream_exhausted(source->stream);
    }
    if (source->dialect.bare_cr) bare_cr_to_lf(fresh->bytes, fresh->size);
    if (!dialect_is_binary(&source->dialect))
        fresh->lines = KERNEL_PICK(count_lines)((struct text){fresh->bytes, fresh->size});
    return XORPACK_OK;
}

static xorpack_status check_ending(const struct source *source, size_t left_over,
                                   xorpack_error *error) {
    struct stat now;
    if (S_ISREG(source->status.st_mode) && !fstat(source->fd, &now) &&
        (now.st_size != source->status.st_size ||
         memcmp(&now.st_mtim, &source->status.st_mtim, sizeof now.st_mtim) != 0))
        return changed(source, error);
    if (!left_over) return XORPACK_OK;
    return error_set(
        error, BAD_INPUT,
        "%s ends %zu bytes into an 8-byte record, so it is cut short or in another format",
        source->name.text, left_over);
}

/* No chunk is longer than MAX_LINE, so only the line that was carried in can be. */
static xorpack_status check_lengths(const struct source *source, struct text all, size_t whole,
                                    xorpack_error *error) {
    bool long_line = all.length > MAX_LINE && !memchr(all.bytes, '\n', MAX_LINE + 1);
    if (!long_line && all.length - whole <= MAX_LINE) return XORPACK_OK;
    return error_set(error, BAD_INPUT, "%s:%" PRIu64 ": %s", source->name.text, source->next_line,
                     long_line ? "a line is longer than 1 MiB; keys must be one to a line"
                               : "a quote is not closed within 1 MiB; close it, or use --no-quotes "
                                 "if quotes are text");
}

static xorpack_status cut_chunk(struct source *source, struct fresh fresh, struct chunk *chunk,
                                xorpack_error *error) {
    bool binary = dialect_is_binary(&source->dialect);
    char *first = fresh.bytes - source->carry_size, *end = fresh.bytes + fresh.size;
    if (source->carry_size) memcpy(first, source->carry, source->carry_size);
    if (fresh.last && !binary && end > first && end[-1] != '\n') *end++ = '\n';
    struct text all = text_between(first, end);
    size_t whole = binary       ? all.length / 8 * 8
                   : fresh.last ? all.length
                                : KERNEL_PICK(whole_records)(&source->dialect, all);
    struct text rest = text_between(first + whole, end);
    if (!binary) TRY(check_lengths(source, all, whole, error));
    if (fresh.last) TRY(check_ending(source, rest.length, error));

    char *carry = realloc(source->carry, rest.length + 1);
    if (!carry) return error_no_memory(error);
    *chunk = (struct chunk){
        &source->dialect, source->name.text, {first, whole}, source->next_line, {{0, 0}, 0}};
    source->next_line += KERNEL_PICK(count_lines)(text_between(first, fresh.bytes)) + fresh.lines -
                         KERNEL_PICK(count_lines)(rest);
    source->carry = memcpy(carry, rest.bytes, rest.length);
    source->carry_size = rest.length;
    memset(first + whole, 0, TEXT_PADDING);
    return XORPACK_OK;
}

static uint64_t bytes_newly_read(struct source *source, size_t fresh_size) {
    off_t position = source->positioned ? -1 : lseek(source->fd, 0, SEEK_CUR);
    uint64_t more = position < 0 ? fresh_size : (uint64_t)position - source->bytes_read;
    source->bytes_read += more;
    return more;
}

xorpack_status source_read(struct source *source, uint64_t ticket,
                           const struct reader_options *options, char *buffer, struct chunk *chunk,
                           _Atomic uint64_t *progress, xorpack_error *error) {
    struct fresh fresh = {.bytes = buffer + MAX_LINE};
    bool early = source->positioned;
    xorpack_status status = early ? read_fresh(source, ticket, &fresh, error) : XORPACK_OK;
    *chunk = (struct chunk){0};

    turn_wait(&source->turn, ticket, early ? SHORT_TURN_SPINS : 0);
    if (!source->finished) {
        if (!ticket) status = source_open(source, options, fresh.bytes, error);
        if (!status && !early) status = read_fresh(source, ticket, &fresh, error);
        if (!status) status = cut_chunk(source, fresh, chunk, error);
        if (!status) *progress += bytes_newly_read(source, fresh.size);
        source->finished = status || fresh.last;
    }
    turn_pass(&source->turn);
    return status;
}
