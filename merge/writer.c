#include "merge/writer.h"

#include <stdlib.h>
#include <unistd.h>

void writer_open(struct writer *writer, const char *path, enum file_kind kind) {
    uint8_t prelude[PRELUDE_SIZE];
    prelude_encode(prelude, kind, 1);
    output_open(&writer->output, path, kind == FILE_IMAGE ? 0444 : 0666);
    output_append(&writer->output, prelude, sizeof prelude);
    writer->stored =
        (struct stored){.fd = writer->output.fd, .name = show(path), .index.kind = kind};
}

struct layer *writer_add_layer(struct writer *writer, struct layer shape) {
    struct index *index = &writer->stored.index;
    if (index->layer_count == MAX_LAYERS)
        fatal(EXIT_UNBUILDABLE, "the corrections need more than %d layers; change --seed",
              MAX_LAYERS);
    struct layer *layer = &index->layers[index->layer_count++];
    *layer = shape;
    if (!layer_allocate(layer)) must_have(NULL);
    return layer;
}

void writer_drop_layers(struct writer *writer) {
    index_free(&writer->stored.index);
    output_truncate(&writer->output, PRELUDE_SIZE);
}

void writer_seal(struct writer *writer) {
    uint8_t prelude[PRELUDE_SIZE];
    prelude_encode(prelude, writer->stored.index.kind, index_version(&writer->stored.index));
    output_write_at(&writer->output, 0, prelude, sizeof prelude);
    uint64_t size = index_tail_size(&writer->stored.index);
    uint8_t *tail = allocate(size, 1);
    index_encode(&writer->stored.index, tail);
    output_append(&writer->output, tail, size);
    free(tail);
    index_free(&writer->stored.index);
    MUST(stored_open_fd(&writer->stored, dup(writer->output.fd), writer->output.path, &error));
}

void writer_commit(struct writer *writer) {
    stored_close(&writer->stored);
    output_commit(&writer->output);
}
