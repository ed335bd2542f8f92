#include "merge/view.h"

#include "formats/query/cascade.h"
#include "merge/fatal.h"

void view_add_layer(struct view *view, const struct stored *file, const struct layer *layer) {
    if (view->count == MAX_LAYERS)
        fatal(EXIT_REFUSED, "%s makes more than %d layers", file->name.text, MAX_LAYERS);
    view->layers[view->count] = *layer;
    view->origins[view->count++] = (struct origin){file, layer};
}

void view_add_file(struct view *view, const struct stored *file) {
    for (unsigned i = 0; i < file->index.layer_count; i++)
        view_add_layer(view, file, &file->index.layers[i]);
}

unsigned view_frame_bits(const struct view *view) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < view->count; i++) bits = max_u64(bits, view->layers[i].frame_bits);
    return (unsigned)bits;
}

uint64_t view_memory(const struct view *view) {
    uint64_t tables = 0, largest = 0;
    for (const struct layer *layer = view->layers; layer < view->layers + view->count; layer++) {
        uint64_t size = 0;
        for (uint64_t i = 0; i < layer_frames(layer); i++)
            size = max_u64(size, layer->frames[i].table_size);
        tables += size;
        largest = max_u64(largest, size);
    }
    return tables + 3 * largest;
}

const uint8_t *window_load(struct window *window, const struct view *view, unsigned layer,
                           uint64_t frame) {
    const struct origin *origin = &view->origins[layer];
    struct held *held = &window->held[layer];
    if (held->table.bytes && held->frame == frame) return held->table.bytes;
    uint8_t *table =
        buffer_room(&held->table, origin->layer->frames[frame].table_size + PACKING_SLACK);
    MUST(stored_read_frame(origin->file, &window->reader, origin->layer, frame, table, &error));
    window->filters[layer] = layer_frame_filter(origin->layer, frame, table, held->run);
    held->frame = frame;
    return table;
}

size_t window_answer(struct window *window, const struct view *view, const uint64_t *hashes,
                     size_t count, bool *answers) {
    for (unsigned i = 0; i < view->count; i++)
        window_load(window, view, i, hash_prefix(hashes[0], view->layers[i].frame_bits));
    return stack_answer_many(&(struct stack){view->layers, window->filters, view->count}, hashes,
                             count, answers);
}

void window_free(struct window *window) {
    frame_reader_free(&window->reader);
    for (unsigned i = 0; i < MAX_LAYERS; i++) buffer_free(&window->held[i].table);
}

void view_read_all(const struct view *view, unsigned threads,
                   void (*take)(void *context, unsigned layer, uint64_t frame,
                                const uint8_t *table),
                   void *context) {
    enum { MOST_MEMORY = 64 << 20 }; /* this runs on edge nodes */
    uint64_t fitting =
        min_u64(MOST_MEMORY / (view_memory(view) + (2 << 20)), power_of_two(view_frame_bits(view)));
#pragma omp parallel num_threads((int)max_u64(min_u64(threads, fitting), 1))
    {
        struct window window = {0};
        for (unsigned layer = 0; layer < view->count; layer++) {
#pragma omp for schedule(dynamic) nowait
            for (uint64_t frame = 0; frame < layer_frames(&view->layers[layer]); frame++) {
                const uint8_t *table = window_load(&window, view, layer, frame);
                if (take) take(context, layer, frame, table);
            }
        }
        window_free(&window);
    }
}
