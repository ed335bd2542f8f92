#include "merge/view.h"

#include "formats/bundle/cascade.h"
#include "formats/io/parallel.h"

enum { DECOMPRESSOR_MEMORY = 256 << 10 };

static void add_layer(struct view *view, const struct stored *file, const struct layer *layer) {
    view->layers[view->count] = *layer;
    view->origins[view->count++] = (struct origin){file, layer};
}

void view_of_layer(struct view *view, const struct stored *file, const struct layer *layer) {
    view->count = 0;
    add_layer(view, file, layer);
}

xorpack_status view_of_files(struct view *view, const struct stored *base,
                             const struct stored *file, xorpack_error *error) {
    unsigned base_layers = base ? base->index.layer_count : 0;
    if (base_layers + file->index.layer_count > MAX_LAYERS)
        return error_set(error, XORPACK_ERROR_ARGUMENT, "%s makes more than %d layers",
                         file->name.text, MAX_LAYERS);
    view->count = 0;
    for (unsigned i = 0; i < base_layers; i++) add_layer(view, base, &base->index.layers[i]);
    for (unsigned i = 0; i < file->index.layer_count; i++)
        add_layer(view, file, &file->index.layers[i]);
    return XORPACK_OK;
}

unsigned view_frame_bits(const struct view *view) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < view->count; i++) bits = max_u64(bits, view->layers[i].frame_bits);
    return (unsigned)bits;
}

uint64_t view_memory(const struct view *view) {
    uint64_t tables = 0, decoding = 0;
    for (const struct origin *origin = view->origins; origin < view->origins + view->count;
         origin++) {
        uint64_t largest = 0;
        for (uint64_t frame = 0; frame < layer_frames(origin->layer); frame++) {
            largest = max_u64(largest, origin->layer->frames[frame].table_size);
            decoding = max_u64(decoding, frame_reader_memory(origin->file, origin->layer, frame));
        }
        tables += buffer_cost(largest + PACKING_SLACK);
    }
    return tables + decoding + DECOMPRESSOR_MEMORY;
}

static xorpack_status window_load(struct window *window, const struct view *view, unsigned layer,
                                  uint64_t frame, xorpack_error *error) {
    const struct origin *origin = &view->origins[layer];
    struct held *held = &window->held[layer];
    if (held->table.size && held->frame == frame) return XORPACK_OK;
    size_t size = origin->layer->frames[frame].table_size + PACKING_SLACK;
    held->table.size = 0;
    TRY(buffer_reserve(&held->table, size, error));
    TRY(stored_read_frame(origin->file, &window->reader, origin->layer, frame, held->table.bytes,
                          error));
    window->filters[layer] = layer_frame_filter(origin->layer, frame, held->table.bytes, held->run);
    held->table.size = size;
    held->frame = frame;
    return XORPACK_OK;
}

xorpack_status window_move_to(struct window *window, const struct view *view, uint64_t hash,
                              xorpack_error *error) {
    for (unsigned i = 0; i < view->count; i++)
        TRY(window_load(window, view, i, hash_prefix(hash, view->layers[i].frame_bits), error));
    return XORPACK_OK;
}

size_t window_answer(const struct window *window, const struct view *view, const uint64_t *hashes,
                     size_t count, bool *answers) {
    struct stack stack = {.layers = view->layers, .filters = window->filters, .count = view->count};
    return stack_answer_many(&stack, hashes, count, answers);
}

void window_free(struct window *window) {
    frame_reader_free(&window->reader);
    for (unsigned i = 0; i < MAX_LAYERS; i++) buffer_free(&window->held[i].table);
}

struct full_read {
    const struct view *view;
    table_taker *take;
    void *context;
    struct monitor monitor;
    _Atomic uint64_t next_frames[MAX_LAYERS];
};

static xorpack_status read_layer(struct full_read *read, struct window *window, unsigned layer,
                                 xorpack_error *error) {
    const uint64_t frames = layer_frames(&read->view->layers[layer]);
    for (uint64_t frame;
         !read->monitor.stopping && (frame = read->next_frames[layer]++) < frames;) {
        TRY(window_load(window, read->view, layer, frame, error));
        if (read->take)
            TRY(read->take(read->context, layer, frame, window->held[layer].table.bytes, error));
    }
    return XORPACK_OK;
}

static xorpack_status read_layers(void *context, unsigned thread, xorpack_error *error) {
    struct full_read *read = context;
    struct window window = {0};
    xorpack_status status = XORPACK_OK;
    (void)thread;
    for (unsigned layer = 0; !status && layer < read->view->count; layer++)
        status = read_layer(read, &window, layer, error);
    window_free(&window);
    return status;
}

xorpack_status view_read_all(const struct view *view, unsigned threads, table_taker *take,
                             void *context, xorpack_error *error) {
    enum { MOST_MEMORY = 64 << 20 /* this runs on edge nodes */, THREAD_MEMORY = 2 << 20 };
    struct full_read read = {.view = view, .take = take, .context = context};
    uint64_t useful = min_u64(MOST_MEMORY / (view_memory(view) + THREAD_MEMORY),
                              power_of_two(view_frame_bits(view)));
    return parallel_run(&read.monitor, (unsigned)max_u64(min_u64(threads, useful), 1), read_layers,
                        &read, error);
}

xorpack_status file_check_all(const struct stored *file, unsigned threads, xorpack_error *error) {
    struct view view;
    TRY(view_of_files(&view, NULL, file, error));
    return view_read_all(&view, threads, NULL, NULL, error);
}
