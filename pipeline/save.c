/* --save-hashes. They are sorted so that the same set gives the same file. */
#include "formats/input/saved.h"
#include "pipeline/sieve.h"
#include "shard/distinct.h"

struct saving {
    struct output *output;
    struct saved_header header;
    unsigned leaf_bits;
};

struct worker {
    struct buffer sorted;
    struct saved_sums sums;
};

static void visit(void *context, void *state, struct unit *unit) {
    struct worker *worker = state;
    for (struct leaf *leaf = unit->leaves[0]; leaf < unit->leaves[0] + unit->leaf_count; leaf++) {
        void *scratch = buffer_room(unit->scratch, distinct_scratch_size(leaf->count));
        size_t count = distinct_keep(leaf->hashes, leaf->count, scratch);
        distinct_sort(leaf->hashes, count, ((struct saving *)context)->leaf_bits, scratch);
        saved_sums_add(&worker->sums, leaf->hashes, count);
        buffer_append(&worker->sorted, leaf->hashes, 8 * count);
    }
}

static void commit(void *context, void *state) {
    struct saving *saving = context;
    struct worker *worker = state;
    output_append(saving->output, worker->sorted.bytes, worker->sorted.size);
    saved_sums_merge(&saving->header.sums, worker->sums);
    worker->sorted.size = 0;
    worker->sums = (struct saved_sums){0};
}

static void dismiss(void *state) { buffer_free(&((struct worker *)state)->sorted); }

void store_save(struct store *store, const struct key_rule *rule, struct output *output) {
    struct saving saving = {output, {.rule = *rule}, sweep_leaf_bits(store->tally.count)};
    struct sweep sweep = {
        .phase = "saving hashes",
        .stores = {store},
        .range = EVERY_HASH,
        .leaf_bits = saving.leaf_bits,
        .group_bits = saving.leaf_bits,
        .bytes_per_key = 12,
        .context = &saving,
        .worker_size = sizeof(struct worker),
        .visit = visit,
        .commit = commit,
        .dismiss = dismiss,
    };
    uint8_t header[SAVED_HEADER_SIZE];
    output->size = sizeof header;
    if (!sweep_run(&sweep)) fatal_too_skewed();
    saved_header_encode(&saving.header, header);
    output_write_at(output, 0, header, sizeof header);
}
