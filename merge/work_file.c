#include "merge/work_file.h"

#include "formats/io/checksum.h"
#include "formats/io/system.h"
#include "shard/bytes.h"

#include <errno.h>
#include <unistd.h>

struct trailer {
    uint64_t owner, format, body_size, note_size, note_checksum, checksum;
};

static uint64_t trailer_checksum(const struct trailer *trailer) {
    return checksum(trailer, offsetof(struct trailer, checksum));
}

void note_put(struct note *note, const void *bytes, size_t size) {
    if (buffer_append(&note->bytes, bytes, size, NULL)) note->out_of_memory = true;
}

void note_put_word(struct note *note, uint64_t word) { note_put(note, &word, sizeof word); }

void note_put_text(struct note *note, const char *text) {
    uint64_t size = text ? strlen(text) + 1 : 0;
    note_put_word(note, size);
    note_put(note, text, size);
}

xorpack_status work_file_seal(struct staged_file *file, uint64_t owner, struct note *note,
                              xorpack_error *error) {
    const struct buffer *bytes = &note->bytes;
    struct trailer trailer = {
        owner, WORK_FORMAT, file->size, bytes->size, checksum(bytes->bytes, bytes->size), 0};
    trailer.checksum = trailer_checksum(&trailer);
    note_put(note, &trailer, sizeof trailer);
    xorpack_status status = note->out_of_memory
                                ? error_no_memory(error)
                                : staged_append(file, bytes->bytes, bytes->size, error);
    buffer_free(&note->bytes);
    return status ? status : staged_commit(file, error);
}

xorpack_status work_file_fault(const struct work_file *file, const char *fault,
                               xorpack_error *error) {
    return error_set(error, XORPACK_ERROR_DAMAGED, "%s %s; %s", show(file->path.text).text, fault,
                     file->remedy);
}

xorpack_status work_file_open(struct work_file *file, const char *path, uint64_t owner,
                              const char *remedy, xorpack_error *error) {
    struct trailer trailer;
    struct stat status;
    *file = (struct work_file){.path = path_format("%s", path), .remedy = remedy};
    file->fd = open_to_read(path, 0);
    if (file->fd < 0 && errno == ENOENT) return work_file_fault(file, "is missing", error);
    if (file->fd < 0 || fstat(file->fd, &status)) return error_from_errno(error, "open", path);
    if ((uint64_t)status.st_size < sizeof trailer)
        return work_file_fault(file, "is damaged", error);

    uint64_t rest = (uint64_t)status.st_size - sizeof trailer;
    TRY(file_read_at(file->fd, path, rest, &trailer, sizeof trailer, error));
    if (trailer.checksum != trailer_checksum(&trailer) || trailer.note_size > rest ||
        trailer.body_size != rest - trailer.note_size)
        return work_file_fault(file, "is damaged", error);
    if (trailer.format != WORK_FORMAT)
        return work_file_fault(file, "is in the work format of another version of xorpack", error);
    if (trailer.owner != owner)
        return work_file_fault(file, "belongs to another plan or task", error);

    TRY(buffer_reserve(&file->note, trailer.note_size, error));
    TRY(file_read_at(file->fd, path, trailer.body_size, file->note.bytes, trailer.note_size,
                     error));
    file->note.size = trailer.note_size;
    if (checksum(file->note.bytes, file->note.size) == trailer.note_checksum) return XORPACK_OK;
    return work_file_fault(file, "is damaged", error);
}

void work_file_close(struct work_file *file) {
    if (file->fd >= 0) close(file->fd);
    file->fd = -1;
    buffer_free(&file->note);
}

static const void *take(struct work_file *file, size_t size) {
    file->overrun |= size > file->note.size - file->taken;
    if (file->overrun) return NULL;
    file->taken += size;
    return file->note.bytes + file->taken - size;
}

void work_file_take(struct work_file *file, void *into, size_t size) {
    const void *bytes = take(file, size);
    if (bytes) memcpy(into, bytes, size);
    else memset(into, 0, size);
}

uint64_t work_file_take_word(struct work_file *file) {
    uint64_t word;
    work_file_take(file, &word, sizeof word);
    return word;
}

const char *work_file_take_text(struct work_file *file) {
    uint64_t size = work_file_take_word(file);
    return size ? take(file, size) : NULL;
}

xorpack_status work_file_check_taken(const struct work_file *file, xorpack_error *error) {
    return file->overrun ? work_file_fault(file, "is damaged", error) : XORPACK_OK;
}
