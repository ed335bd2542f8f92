#include "formats/source/opening.h"

#include "formats/io/signature.h"
#include "formats/io/system.h"
#include "formats/source/decode/containers.h"
#include "formats/source/text/detect.h"

#include <fcntl.h>
#include <unistd.h>

enum { LIST_HEAD = 64 << 10 };

void returns_to_newlines(char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) bytes[i] = (char)(bytes[i] == '\r' ? '\n' : bytes[i]);
}

static void pass(struct opened_file *file, size_t bytes, uint64_t lines) {
    stream_skip(file->stream, bytes);
    file->first_byte += bytes;
    file->first_line += lines;
}

static struct place place_of(const struct opened_file *file, uint64_t line) {
    return (struct place){file->number, line, file->name.text};
}

static void keep_skipped_line(struct dialect *dialect, struct text line) {
    line =
        text_first(line, min_u64(text_span_until(line, "\r\n"), sizeof dialect->last_skipped - 2));
    memcpy(mempcpy(dialect->last_skipped, line.bytes, line.length), "\n", sizeof "\n");
}

static xorpack_status skip_lines(struct opened_file *file, uint64_t count, struct skipped *skipped,
                                 xorpack_error *error) {
    const char line_end = file->dialect.bare_returns ? '\r' : '\n';
    struct text ahead = {0};
    for (bool starts_line = true; count;) {
        if (!ahead.length) TRY(stream_peek(file->stream, LIST_HEAD, &ahead, error));
        if (!ahead.length) break;
        const char *end = memchr(ahead.bytes, line_end, ahead.length);
        struct text line = end ? text_between(ahead.bytes, end + 1) : ahead;
        if (starts_line) {
            skipped_add(skipped, OMITTED_TITLE, 1, place_of(file, file->first_line), line);
            keep_skipped_line(&file->dialect, line);
        }
        starts_line = end != NULL;
        count -= starts_line;
        pass(file, line.length, starts_line);
        ahead = text_from(ahead, line.length);
    }
    return XORPACK_OK;
}

/* Copies the whole lines that are ahead to `room`, or the start of one that is too long. */
static struct head copy_head(const struct opened_file *file, struct text ahead, char *room) {
    memcpy(room, ahead.bytes, ahead.length);
    if (file->dialect.bare_returns) returns_to_newlines(room, ahead.length);
    const char *last = memrchr(room, '\n', ahead.length);
    size_t length = last && !file->stream->ended ? (size_t)(last + 1 - room) : ahead.length;
    if (length && room[length - 1] != '\n') room[length++] = '\n';
    memset(room + length, 0, TEXT_PADDING);
    return (struct head){{room, length}, file->name.text, file->first_line};
}

static void count_title(struct opened_file *file, struct head head, struct skipped *skipped) {
    const struct header *header = &file->dialect.header;
    const char *header_row = head.lines.bytes + header->offset;
    const char *end = header->text.length ? header_row : head.lines.bytes + file->dialect.body;
    uint64_t line = head.first_line;
    for (const char *at = head.lines.bytes; at < end; at = next_line(at), line++) {
        enum omission why =
            row_is_comment(&file->dialect.syntax, at) ? OMITTED_COMMENT : OMITTED_TITLE;
        skipped_add(skipped, why, 1, place_of(file, line), line_at(at));
    }
    if (header->text.length)
        skipped_add(skipped, OMITTED_HEADER, 1, place_of(file, line), header->text);
}

static size_t head_size(const struct dialect *dialect, bool needs_rows) {
    return needs_rows                        ? LARGEST_HEAD
           : dialect->format == FORMAT_PWNED ? SIGNATURE_BYTES
                                             : LIST_HEAD;
}

static xorpack_status open_text(struct opened_file *file, struct text ahead, char *room,
                                struct skipped *skipped, xorpack_error *error) {
    struct dialect *dialect = &file->dialect;
    bool needs_rows = dialect_needs_rows(dialect, ahead);
    size_t size = head_size(dialect, needs_rows);
    file->stream->eager &= !needs_rows;
    TRY(stream_peek(file->stream, size, &ahead, error));
    dialect_find_line_ends(dialect, ahead);
    TRY(skip_lines(file, dialect->options->skip, skipped, error));
    if (dialect->options->skip) TRY(stream_peek(file->stream, size, &ahead, error));

    struct head head = copy_head(file, ahead, room);
    TRY(dialect_settle(dialect, head, error));
    if (dialect->body > ahead.length && !file->stream->ended)
        return error_set(error, BAD_INPUT, "%s: its header is longer than 256 KiB", head.name);
    if (format_is_table(dialect->format)) count_title(file, head, skipped);
    pass(file, min_u64(dialect->body, ahead.length),
         count_lines(text_first(head.lines, dialect->body)));
    return XORPACK_OK;
}

static xorpack_status open_stream(struct opened_file *file, const struct reading_rules *rules,
                                  xorpack_error *error) {
    file->owns_fd = file->fd < 0 && !path_is_stdin(file->path);
    if (file->fd < 0) file->fd = file->owns_fd ? open_to_read(file->path, 0) : STDIN_FILENO;
    if (file->fd < 0 || fstat(file->fd, &file->status))
        return error_from_errno(error, "open", file->path);
    /* Files under /proc have a size of 0, and stdin may have been read in part. */
    file->seekable = S_ISREG(file->status.st_mode) && file->status.st_size > 0 &&
                     (file->owns_fd || !lseek(file->fd, 0, SEEK_CUR));
    if (S_ISFIFO(file->status.st_mode)) fcntl(file->fd, F_SETPIPE_SZ, MAX_LINE);
    TRY(stream_from_fd(&file->stream, file->fd, file->name.text, error));
    file->stream->eager = rules->read.in_order && !file->seekable && !file_is_binary(file);
    return XORPACK_OK;
}

xorpack_status file_open_records(struct opened_file *file, struct reading_rules *rules, char *room,
                                 struct skipped *skipped, xorpack_error *error) {
    const struct input_options *options = &rules->input;
    xorpack_key_type type = rules->read.rule.type;
    file->dialect = dialect_start(options, file->path, type, rules->read.questions);
    file->dialect.excludes = rules->excludes;
    file->first_line = 1;
    bool raw =
        file_is_binary(file) || (options->format == FORMAT_LINES && type == XORPACK_KEYS_EXACT);

    struct text start;
    TRY(open_stream(file, rules, error));
    TRY(stream_unwrap(&file->stream, file->path, raw, &rules->windows, &start, error));
    file->seekable &= !file->stream->decoder;
    if (file_kind_of(start.bytes, start.length) == FILE_HASHES) {
        file->dialect.format = FORMAT_HASHES;
        file->stream->eager = false;
        TRY(stream_peek(file->stream, SAVED_HEADER_SIZE, &start, error));
        TRY(saved_header_decode(&file->saved, start, file->name.text, error));
        pass(file, saved_header_size(&file->saved.rule), 0);
    }
    if (file_is_binary(file)) return XORPACK_OK;
    if (!raw) TRY(refuse_container(file->path, file->name.text, start, error));
    if (options->format != FORMAT_LINES && type != XORPACK_KEYS_EXACT)
        TRY(refuse_wide_text(file->name.text, start, error));
    return open_text(file, start, room, skipped, error);
}

void file_close_records(struct opened_file *file) {
    stream_close(file->stream);
    header_free(&file->dialect.header);
    if (file->owns_fd && file->fd >= 0) close(file->fd);
}
