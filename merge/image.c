#include "merge/view.h"
#include "merge/writer.h"

static void require_patch_for(const struct stored *base, const struct stored *patch) {
    char wanted[33], given[33];
    if (!(patch->index.flags & INDEX_PATCH))
        fatal(EXIT_REFUSED, "%s is not a patch", patch->name.text);
    hex_encode(wanted, &patch->index.base_id, sizeof patch->index.base_id);
    hex_encode(given, &base->index.id, sizeof base->index.id);
    if (strcmp(wanted, given) != 0)
        fatal(EXIT_REFUSED, "%s is a patch for another base: it needs content id %s, and %s has %s",
              patch->name.text, wanted, base->name.text, given);
}

static void write_table(void *context, unsigned layer, uint64_t frame, const uint8_t *table) {
    const struct writer *writer = context;
    const struct frame *entry = &writer->stored.index.layers[layer].frames[frame];
    output_write_at(&writer->output, entry->stored_offset, table, entry->table_size);
}

void image_write(const struct stored *base, const struct stored *patch, const char *path,
                 unsigned threads) {
    struct view view = {0};
    MUST(stored_require_filter(base, &error));
    view_add_file(&view, base);
    if (patch) require_patch_for(base, patch), view_add_file(&view, patch);

    struct writer writer;
    writer_open(&writer, path, FILE_IMAGE);
    struct index *index = &writer.stored.index;
    *index = patch ? patch->index : base->index; /* a patch describes the set that it leads to */
    index->kind = FILE_IMAGE;
    index->layer_count = 0;
    if (patch) index->flags ^= INDEX_PATCH | INDEX_PATCHED;

    for (const struct layer *from = view.layers; from < view.layers + view.count; from++) {
        struct layer *layer = writer_add_layer(&writer, *from);
        memcpy(layer->shards, from->shards, layer_shards(layer) * sizeof *layer->shards);
        memcpy(layer->frames, from->frames, layer_frames(layer) * sizeof *layer->frames);
    }
    index_place_tables(index);
    writer.output.size = index_body_offset(index) + index->table_size;
    MUST(view_read_all(&view, threads, write_table, &writer, &error));
    writer_seal(&writer);
    writer_commit(&writer);
}
