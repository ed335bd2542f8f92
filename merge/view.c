#include "merge/view.h"

#include "formats/bundle/cascade.h"
#include "merge/fatal.h"

#include <stdatomic.h>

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

/* The table stays until that layer's next frame is read. */
static xorpack_status window_load(struct window *window, const struct view *view, unsigned layer,
                                  uint64_t frame, xorpack_error *error) {
    const struct origin *origin = &view->origins[layer];
    struct held *held = &window->held[layer];
    if (held->table.bytes && held->frame == frame) return XORPACK_OK;
    uint8_t *table =
        buffer_room(&held->table, origin->layer->frames[frame].table_size + PACKING_SLACK);
    TRY(stored_read_frame(origin->file, &window->reader, origin->layer, frame, table, error));
    window->filters[layer] = layer_frame_filter(origin->layer, frame, table, held->run);
    held->frame = frame;
    return XORPACK_OK;
}

size_t window_answer(struct window *window, const struct view *view, const uint64_t *hashes,
                     size_t count, bool *answers) {
    for (unsigned i = 0; i < view->count; i++)
        MUST(window_load(window, view, i, hash_prefix(hashes[0], view->layers[i].frame_bits),
                         &error));
    return stack_answer_many(&(struct stack){view->layers, window->filters, view->count}, hashes,
                             count, answers);
}

void window_free(struct window *window) {
    frame_reader_free(&window->reader);
    for (unsigned i = 0; i < MAX_LAYERS; i++) buffer_free(&window->held[i].table);
}

xorpack_status view_read_all(const struct view *view, unsigned threads, table_taker *take,
                             void *context, xorpack_error *error) {
    enum { MOST_MEMORY = 64 << 20 }; /* this runs on edge nodes */
    uint64_t fitting =
        min_u64(MOST_MEMORY / (view_memory(view) + (2 << 20)), power_of_two(view_frame_bits(view)));
    _Atomic xorpack_status first_failure = XORPACK_OK;
#pragma omp parallel num_threads((int)max_u64(min_u64(threads, fitting), 1))
    {
        struct window window = {0};
        for (unsigned layer = 0; layer < view->count; layer++) {
#pragma omp for schedule(dynamic) nowait
            for (uint64_t frame = 0; frame < layer_frames(&view->layers[layer]); frame++) {
                xorpack_error own;
                if (first_failure) continue;
                if (window_load(&window, view, layer, frame, &own)) {
                    if (atomic_compare_exchange_strong(&first_failure,
                                                       &(xorpack_status){XORPACK_OK}, own.status))
                        *error = own;
                } else if (take) take(context, layer, frame, window.held[layer].table.bytes);
            }
        }
        window_free(&window);
    }
    return first_failure;
}

xorpack_status file_check_all(const struct stored *file, unsigned threads, xorpack_error *error) {
    struct view view = {0};
    view_add_file(&view, file);
    return view_read_all(&view, threads, NULL, NULL, error);
}
