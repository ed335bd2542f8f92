/* --save-hashes. They are sorted so that the same set gives the same file. */
#include "formats/source/saved.h"
#include "pipeline/sieve.h"
#include "shard/distinct.h"

struct saving {
    struct saved_header header;
    unsigned leaf_bits;
};

static void visit(void *context, void *sums, struct unit *unit) {
    for (struct leaf *leaf = unit->leaves[0]; leaf < unit->leaves[0] + unit->leaf_count; leaf++) {
        void *scratch = buffer_room(unit->scratch, distinct_scratch_size(leaf->count));
        size_t count = distinct_keep(leaf->hashes, leaf->count, scratch);
        distinct_sort(leaf->hashes, count, ((struct saving *)context)->leaf_bits, scratch);
        saved_sums_add(sums, leaf->hashes, count);
        buffer_append(&unit->written, leaf->hashes, 8 * count);
    }
}

static void commit(void *context, void *state) {
    struct saved_sums *sums = state;
    saved_sums_merge(&((struct saving *)context)->header.sums, *sums);
    *sums = (struct saved_sums){0};
}

void store_save(struct store *store, const struct key_rule *rule, struct output *output) {
    struct saving saving = {{.rule = *rule}, sweep_leaf_bits(store->tally.count)};
    struct sweep sweep = {
        .phase = "saving hashes",
        .stores = {store},
        .range = EVERY_HASH,
        .leaf_bits = saving.leaf_bits,
        .group_bits = saving.leaf_bits,
        .bytes_per_key = 12,
        .context = &saving,
        .worker_size = sizeof(struct saved_sums),
        .visit = visit,
        .commit = commit,
        .output = output,
    };
    uint8_t header[SAVED_HEADER_SIZE];
    output->size = saved_header_size(rule);
    if (!sweep_run(&sweep)) fatal_too_skewed();
    saved_header_encode(&saving.header, header);
    output_write_at(output, 0, header, saved_header_size(rule));
}
