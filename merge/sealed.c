#include "merge/sealed.h"

#include "formats/io/checksum.h"
#include "formats/io/system.h"
#include "shard/bytes.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

struct trailer {
    uint64_t owner, writer, body_size, note_size, note_checksum, checksum;
};

static uint64_t this_writer(void) { return checksum(XORPACK_VERSION, sizeof XORPACK_VERSION); }

static uint64_t trailer_checksum(const struct trailer *trailer) {
    return checksum(trailer, offsetof(struct trailer, checksum));
}

void sealed_finish(struct output *output, uint64_t owner, const struct buffer *note) {
    struct trailer trailer = {
        owner, this_writer(), output->size, note->size, checksum(note->bytes, note->size), 0};
    trailer.checksum = trailer_checksum(&trailer);
    output_append(output, note->bytes, note->size);
    output_append(output, &trailer, sizeof trailer);
}

const char *sealed_open(struct sealed *sealed, const char *path, uint64_t owner) {
    struct trailer trailer;
    struct stat status;
    *sealed = (struct sealed){.fd = open_to_read(path, 0)};
    if (sealed->fd < 0 && errno == ENOENT) return "is missing";
    if (sealed->fd < 0 || fstat(sealed->fd, &status)) fatal_errno("open", path);
    if ((uint64_t)status.st_size < sizeof trailer) return "is damaged";
    uint64_t rest = (uint64_t)status.st_size - sizeof trailer;
    read_exactly(sealed->fd, path, rest, &trailer, sizeof trailer);
    if (trailer.checksum != trailer_checksum(&trailer) || trailer.note_size > rest ||
        trailer.body_size != rest - trailer.note_size)
        return "is damaged";
    if (trailer.writer != this_writer()) return "was written by another version of xorpack";
    if (trailer.owner != owner) return "belongs to another plan or task";
    read_exactly(sealed->fd, path, trailer.body_size, buffer_room(&sealed->note, trailer.note_size),
                 trailer.note_size);
    sealed->note.size = trailer.note_size;
    return checksum(sealed->note.bytes, sealed->note.size) == trailer.note_checksum ? NULL
                                                                                    : "is damaged";
}

void sealed_close(struct sealed *sealed) {
    if (sealed->fd >= 0) close(sealed->fd);
    buffer_free(&sealed->note);
}

const void *sealed_take(struct sealed *sealed, size_t size) {
    if (size > sealed->note.size - sealed->taken)
        fatal(EXIT_REFUSED, "the work directory was written by another build of xorpack; plan "
                            "again in an empty one");
    sealed->taken += size;
    return sealed->note.bytes + sealed->taken - size;
}

void sealed_copy(struct sealed *sealed, void *into, size_t size) {
    memcpy(into, sealed_take(sealed, size), size);
}

void note_put_text(struct buffer *note, const char *text) {
    uint64_t size = text ? strlen(text) + 1 : 0;
    buffer_append(note, &size, sizeof size);
    buffer_append(note, text, size);
}

const char *sealed_take_text(struct sealed *sealed) {
    uint64_t size = load_le(sealed_take(sealed, 8), 8);
    return size ? sealed_take(sealed, size) : NULL;
}
