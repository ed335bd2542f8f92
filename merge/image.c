#include "merge/image.h"

#include "merge/view.h"
#include "merge/writer.h"

struct image {
    struct staged_file *file;
    struct index index;
};

static xorpack_status require_patch_for(const struct stored *base, const struct stored *patch,
                                        xorpack_error *error) {
    char wanted[33], given[33];
    if (!(patch->index.flags & INDEX_PATCH))
        return error_set(error, XORPACK_ERROR_FOREIGN, "%s is not a patch", patch->name.text);
    hex_encode(wanted, &patch->index.base_id, sizeof patch->index.base_id);
    hex_encode(given, &base->index.id, sizeof base->index.id);
    if (!strcmp(wanted, given)) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_ARGUMENT,
                     "%s is a patch for another base: it needs content id %s, and %s has %s",
                     patch->name.text, wanted, base->name.text, given);
}

static xorpack_status write_table(void *context, unsigned layer, uint64_t frame,
                                  const uint8_t *table, xorpack_error *error) {
    const struct image *image = context;
    const struct frame *entry = &image->index.layers[layer].frames[frame];
    return staged_write_at(image->file, entry->stored_offset, table, entry->table_size, error);
}

/* The copies are the index's own, since their places in the file will change. */
static xorpack_status copy_layers(struct index *index, const struct view *view,
                                  xorpack_error *error) {
    for (const struct layer *from = view->layers; from < view->layers + view->count; from++) {
        struct layer *layer = &index->layers[index->layer_count++];
        *layer = *from;
        if (!layer_allocate(layer)) return error_no_memory(error);
        memcpy(layer->shards, from->shards, layer_shards(layer) * sizeof *layer->shards);
        memcpy(layer->frames, from->frames, layer_frames(layer) * sizeof *layer->frames);
    }
    return XORPACK_OK;
}

static xorpack_status fill(struct image *image, const struct view *view, unsigned threads,
                           xorpack_error *error) {
    struct staged_file *file = image->file;
    TRY(copy_layers(&image->index, view, error));
    index_place_tables(&image->index);
    file->size = index_body_offset(&image->index) + image->index.table_size;
    TRY(view_read_all(view, threads, write_table, image, error));
    TRY(index_write(&image->index, file, error));

    struct stored written; /* what a reader makes of it */
    xorpack_status status = stored_open_fd(&written, file->fd, file->path.text, error);
    index_free(&written.index);
    return status;
}

xorpack_status image_write(const struct stored *base, const struct stored *patch,
                           struct staged_file *into, unsigned threads, xorpack_error *error) {
    struct view view;
    TRY(stored_require_filter(base, error));
    if (patch) TRY(require_patch_for(base, patch, error));
    TRY(view_of_files(&view, patch ? base : NULL, patch ? patch : base, error));

    /* A patch's header describes the set that it leads to. */
    struct image image = {into, patch ? patch->index : base->index};
    image.index.kind = FILE_IMAGE;
    image.index.layer_count = 0;
    if (patch) image.index.flags ^= INDEX_PATCH | INDEX_PATCHED;
    xorpack_status status = fill(&image, &view, threads, error);
    image.index.allowed = (struct text){0}; /* it was borrowed */
    index_free(&image.index);
    return status;
}
