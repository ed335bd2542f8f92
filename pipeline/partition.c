#include "pipeline/partition.h"

#include "formats/io/signature.h"
#include "pipeline/progress.h"
#include "pipeline/sweep.h"

#include <omp.h>

enum { USUAL_WINDOW_LOG = 23, MAX_WINDOW_LOG = 31, BYTES_A_THREAD = 512 << 10 };

void keys_list(struct keys *keys, const char *const *paths, size_t count,
               struct input_options options) {
    *keys = (struct keys){.options = options, .given = count > 0};
    for (size_t i = 0; i < count; i++) MUST(input_list_add(&keys->files, paths[i], &error));
}

/* 0 if a pipe is among them. */
static uint64_t total_size(const struct input_list *list) {
    uint64_t size = 0;
    for (const struct input_file *file = list->files; file < list->files + list->count; file++) {
        if (!S_ISREG(file->status.st_mode)) return 0;
        size += file->end ? file->end - file->begin : (uint64_t)file->status.st_size + 1;
    }
    return size;
}

static struct reader_thread *join(struct reader *reader, const struct consumer *consumer,
                                  void **worker) {
    *worker = consumer->join(consumer->context);
    return must_have(reader_join(reader, (struct sink){consumer->take, consumer->flush, *worker}));
}

struct reader_totals keys_read(const struct keys *keys, struct key_rule *rule,
                               const struct machine *machine, struct consumer consumer) {
    uint64_t memory = machine_filling_memory(machine),
             each = READER_THREAD_MEMORY + consumer.memory;
    uint64_t size = total_size(&keys->files), files = max_u64(keys->files.count, 1);
    uint64_t threads =
        machine_workers(machine, memory, each + (files > 1 ? power_of_two(USUAL_WINDOW_LOG) : 0));
    uint64_t window =
        (memory - min_u64(memory, threads * each)) / max_u64(min_u64(threads, files), 1);
    struct reader_options options = {
        .input = keys->options,
        .rule = *rule,
        .in_order = consumer.flush,
        .window_log =
            (int)min_u64(max_u64(log2_up(window + 1), USUAL_WINDOW_LOG + 1) - 1, MAX_WINDOW_LOG),
    };
    if (size && files == 1) threads = min_u64(threads, size / BYTES_A_THREAD + 1);

    struct reader *reader = must_have(reader_create(&keys->files, &options));
    void *first_worker;
    struct reader_thread *first = join(reader, &consumer, &first_worker);
    progress_begin("reading", "bytes", size);
    while (!reader_settled(reader) && reader_step(first)) continue;
#pragma omp parallel num_threads((int)threads)
    {
        void *worker = first_worker;
        struct reader_thread *thread =
            omp_get_thread_num() ? join(reader, &consumer, &worker) : first;
        while (reader_step(thread))
            if (thread == first) progress_update(reader_progress(reader));
        reader_leave(thread);
        if (consumer.leave) consumer.leave(worker);
    }
    progress_end();
    struct reader_totals totals;
    MUST(reader_finish(reader, &totals, &error));
    *rule = totals.rule;
    return totals;
}

static void *join_store(void *store) { return shelf_create(store); }

static void add_batch(void *shelf, const struct hashed_batch *batch) {
    shelf_add(shelf, batch->hashes, batch->count);
}

struct reader_totals partition(const struct keys *keys, struct key_rule *rule,
                               struct store *store) {
    struct consumer consumer = {.context = store,
                                .join = join_store,
                                .take = add_batch,
                                .memory = shelf_least_memory(store->bits)};
    store->machine->held += keys->files.count * (sizeof *keys->files.files + 128); /* and a path */
    struct reader_totals totals = keys_read(keys, rule, store->machine, consumer);
    store_settle(store);
    require_none_lost(totals.keys, store->tally);
    return totals;
}

void keys_imply_rule(const struct keys *keys, struct key_rule *rule) {
    enum { FILES_LOOKED_AT = 8 };
    for (size_t i = 0; i < min_u64(keys->files.count, FILES_LOOKED_AT); i++) {
        const struct input_file *file = &keys->files.files[i];
        if (!keys->options.format && format_of_name(file->path) == FORMAT_U64LE)
            rule->type = XORPACK_KEYS_INT;
        if (!S_ISREG(file->status.st_mode) || input_is_stdin(file)) continue;
        char head[SAVED_HEADER_SIZE];
        size_t size = read_start(file->path, head, sizeof head);
        if (file_kind_of(head, size) != FILE_HASHES) continue;
        struct saved_header header;
        MUST(
            saved_header_decode(&header, (struct text){head, size}, show(file->path).text, &error));
        *rule = header.rule;
        return;
    }
}
