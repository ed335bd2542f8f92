#include "merge/writer.h"

#include <stdlib.h>

xorpack_status writer_open(struct writer *writer, const char *path, mode_t mode,
                           xorpack_error *error) {
    TRY(staged_open(&writer->file, path, mode, error));
    writer->stored =
        (struct stored){.fd = writer->file.fd, .name = show(path), .index.kind = FILE_BUNDLE};
    return writer_drop_layers(writer, error);
}

void writer_close(struct writer *writer) {
    index_free(&writer->stored.index);
    staged_close(&writer->file);
}

xorpack_status writer_add_layer(struct writer *writer, struct layer shape, struct layer **layer,
                                xorpack_error *error) {
    struct index *index = &writer->stored.index;
    if (index->layer_count == MAX_LAYERS)
        return error_set(error, XORPACK_ERROR_UNBUILDABLE,
                         "the corrections need more than %d layers; change " SETTING("seed"),
                         MAX_LAYERS);
    *layer = &index->layers[index->layer_count++];
    **layer = shape;
    return layer_allocate(*layer) ? XORPACK_OK : error_no_memory(error);
}

xorpack_status writer_drop_layers(struct writer *writer, xorpack_error *error) {
    index_free(&writer->stored.index);
    return staged_truncate(&writer->file, PRELUDE_SIZE, error);
}

xorpack_status index_write(const struct index *index, struct staged_file *file,
                           xorpack_error *error) {
    uint8_t prelude[PRELUDE_SIZE];
    prelude_encode(prelude, index->kind, index_version(index));
    TRY(staged_write_at(file, 0, prelude, sizeof prelude, error));
    uint64_t size = index_tail_size(index);
    uint8_t *tail = malloc(size);
    if (!tail) return error_no_memory(error);
    index_encode(index, tail);
    xorpack_status status = staged_append(file, tail, size, error);
    free(tail);
    return status;
}

xorpack_status writer_seal(struct writer *writer, xorpack_error *error) {
    TRY(index_write(&writer->stored.index, &writer->file, error));
    index_free(&writer->stored.index);
    return stored_open_fd(&writer->stored, writer->file.fd, writer->file.path.text, error);
}
