#include "formats/bundle/stored.h"

#include "formats/io/system.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static xorpack_status damaged(const struct stored *stored, const char *reason,
                              xorpack_error *error) {
    return error_set(error, XORPACK_ERROR_DAMAGED, "%s is damaged: %s", stored->name.text, reason);
}

/* The range is known to be inside the file. */
static xorpack_status read_at(const struct stored *stored, uint64_t offset, void *into, size_t size,
                              xorpack_error *error) {
    if (stored->buffer) return memcpy(into, stored->buffer + offset, size), XORPACK_OK;
    ssize_t got = read_fully(stored->fd, into, size, offset);
    if (got < 0) return error_from_errno(error, "read", stored->name.text);
    return (size_t)got == size ? XORPACK_OK : damaged(stored, "it shrank while it was read", error);
}

static xorpack_status read_prelude(const struct stored *stored, enum file_kind *kind,
                                   unsigned *version, xorpack_error *error) {
    static const char *const others[FILE_KINDS] = {
        [FILE_FOREIGN] = "is not an xorpack bundle or image",
        [FILE_UNZSTDED] = ("is what zstd -d makes of a bundle, without its index; use the bundle "
                           "itself, or 'xorpack unpack BUNDLE -o IMAGE'"),
        [FILE_HASHES] = "holds saved hashes, not a filter; 'xorpack build' makes one of them",
    };
    uint8_t prelude[PRELUDE_SIZE] = {0};
    size_t size = min_u64(stored->size, sizeof prelude);
    if (size) TRY(read_at(stored, 0, prelude, size, error));
    *kind = file_kind_of(prelude, size);
    if (others[*kind])
        return error_set(error, XORPACK_ERROR_FOREIGN, "%s %s", stored->name.text, others[*kind]);
    if (stored->size < PRELUDE_SIZE + TAIL_OPENING_SIZE + TRAILER_SIZE)
        return damaged(stored, "it is cut short", error);
    *version = (unsigned)load_le(prelude + SIGNATURE_SIZE, 4);
    if (*version > FORMAT_VERSION)
        return error_set(error, XORPACK_ERROR_VERSION,
                         "%s has format version %u and this xorpack reads up to %d: upgrade it",
                         stored->name.text, *version, FORMAT_VERSION);
    return *version ? XORPACK_OK : damaged(stored, "its format version is 0", error);
}

/* Both ends of the tail give its size, and must agree before that much is allocated. */
static xorpack_status find_tail(const struct stored *stored, uint64_t *size, xorpack_error *error) {
    uint8_t word[8];
    TRY(read_at(stored, stored->size - TRAILER_SIZE, word, sizeof word, error));
    *size = load_le(word, 8);
    if (*size >= TAIL_OPENING_SIZE + TRAILER_SIZE && *size <= stored->size - PRELUDE_SIZE) {
        TRY(read_at(stored, stored->size - *size, word, sizeof word, error));
        if (load_le(word, 4) == SKIPPABLE_MAGIC &&
            load_le(word + 4, 4) == *size - TAIL_OPENING_SIZE)
            return XORPACK_OK;
    }
    return damaged(stored, "it does not end in an index, so it is cut short or was appended to",
                   error);
}

static xorpack_status decode_tail(struct stored *stored, enum file_kind kind, unsigned version,
                                  const uint8_t *tail, uint64_t size, xorpack_error *error) {
    xorpack_error reason;
    xorpack_status status = index_decode(&stored->index, kind, version, tail, size,
                                         stored->size - size - PRELUDE_SIZE, &reason);
    if (status == XORPACK_ERROR_MEMORY) return error_no_memory(error);
    if (status == XORPACK_ERROR_VERSION)
        return error_set(error, status, "%s is from a newer xorpack than this (%s): upgrade it",
                         stored->name.text, reason.message);
    return status ? damaged(stored, reason.message, error) : XORPACK_OK;
}

/* No checksum covers the bytes that align an image's layers. */
static xorpack_status check_padding(const struct stored *stored, xorpack_error *error) {
    const struct index *index = &stored->index;
    uint64_t at = PRELUDE_SIZE;
    for (const struct layer *layer = index->layers; layer < index->layers + index->layer_count;
         layer++) {
        const struct frame *last = &layer->frames[layer_frames(layer) - 1];
        while (at < layer->frames[0].stored_offset) {
            uint64_t word = 0, size = min_u64(sizeof word, layer->frames[0].stored_offset - at);
            TRY(read_at(stored, at, &word, size, error));
            if (word) return damaged(stored, "the padding before a layer is not zero", error);
            at += size;
        }
        at = last->stored_offset + last->stored_size;
    }
    return XORPACK_OK;
}

static xorpack_status read_index(struct stored *stored, xorpack_error *error) {
    enum file_kind kind;
    unsigned version = 0;
    uint64_t size;
    TRY(read_prelude(stored, &kind, &version, error));
    TRY(find_tail(stored, &size, error));
    uint8_t *tail = malloc(size);
    if (!tail) return error_no_memory(error);
    xorpack_status status = read_at(stored, stored->size - size, tail, size, error);
    if (!status) status = decode_tail(stored, kind, version, tail, size, error);
    free(tail);
    return status ? status : check_padding(stored, error);
}

xorpack_status stored_open_fd(struct stored *stored, int fd, const char *name,
                              xorpack_error *error) {
    struct stat status;
    if (fd < 0 || fstat(fd, &status)) {
        *stored = (struct stored){.fd = fd};
        return error_from_errno(error, "open", name);
    }
    *stored = (struct stored){.fd = fd, .size = (uint64_t)status.st_size, .name = show(name)};
    if (!S_ISREG(status.st_mode))
        return error_set(error, XORPACK_ERROR_FOREIGN, "%s is not a regular file",
                         stored->name.text);
    return read_index(stored, error);
}

xorpack_status stored_open(struct stored *stored, const char *path, xorpack_error *error) {
    /* Without O_NONBLOCK, a FIFO under that name would stall the caller for ever. */
    return stored_open_fd(stored, open_to_read(path, O_NONBLOCK), path, error);
}

xorpack_status stored_open_buffer(struct stored *stored, const void *buffer, size_t size,
                                  xorpack_error *error) {
    *stored = (struct stored){.fd = -1, .buffer = buffer, .size = size, .name = {"the buffer"}};
    return read_index(stored, error);
}

void stored_close(struct stored *stored) {
    if (stored->fd >= 0) close(stored->fd);
    stored->fd = -1;
    index_free(&stored->index);
}

xorpack_status stored_require_filter(const struct stored *stored, xorpack_error *error) {
    if (!(stored->index.flags & INDEX_PATCH)) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_FOREIGN,
                     "%s is a patch; apply it with 'xorpack unpack BUNDLE PATCH -o IMAGE'",
                     stored->name.text);
}

void frame_reader_free(struct frame_reader *reader) {
    ZSTD_freeDCtx(reader->zstd);
    free(reader->scratch);
    *reader = (struct frame_reader){0};
}

uint64_t frame_reader_memory(const struct stored *stored, const struct layer *layer,
                             uint64_t frame) {
    const struct frame *entry = &layer->frames[frame];
    if (stored->index.kind == FILE_IMAGE) return 0;
    return entry->stored_size + frame_scratch_size(layer, entry->table_size);
}

static xorpack_status frame_damaged(const struct stored *stored, const struct layer *layer,
                                    uint64_t frame, const char *reason, xorpack_error *error) {
    return error_set(error, XORPACK_ERROR_DAMAGED,
                     "%s is damaged: frame %" PRIu64 " of layer %td %s", stored->name.text, frame,
                     layer - stored->index.layers, reason);
}

xorpack_status stored_check_table(const struct stored *stored, const struct layer *layer,
                                  uint64_t frame, const uint8_t *table, xorpack_error *error) {
    const struct frame *entry = &layer->frames[frame];
    if (checksum(table, entry->table_size) == entry->table_checksum) return XORPACK_OK;
    return frame_damaged(stored, layer, frame, "fails its table checksum", error);
}

xorpack_status stored_read_frame(const struct stored *stored, struct frame_reader *reader,
                                 const struct layer *layer, uint64_t frame, uint8_t *table,
                                 xorpack_error *error) {
    const struct frame *entry = &layer->frames[frame];
    if (stored->index.kind == FILE_IMAGE) {
        TRY(read_at(stored, entry->stored_offset, table, entry->stored_size, error));
        return stored_check_table(stored, layer, frame, table, error);
    }
    size_t needed = frame_reader_memory(stored, layer, frame);
    if (needed > reader->scratch_size) {
        free(reader->scratch);
        reader->scratch = malloc(needed);
        reader->scratch_size = reader->scratch ? needed : 0;
    }
    if (!reader->zstd) reader->zstd = ZSTD_createDCtx();
    if (!reader->scratch || !reader->zstd) return error_no_memory(error);

    uint8_t *compressed = reader->scratch, *scratch = compressed + entry->stored_size;
    TRY(read_at(stored, entry->stored_offset, compressed, entry->stored_size, error));
    if (checksum(compressed, entry->stored_size) != entry->stored_checksum)
        return frame_damaged(stored, layer, frame, "fails its checksum", error);
    if (frame_decode(reader->zstd, layer, compressed, entry->stored_size, scratch, table,
                     entry->table_size))
        return frame_damaged(stored, layer, frame, "does not decode to its table", error);
    return stored_check_table(stored, layer, frame, table, error);
}
