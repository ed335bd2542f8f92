#include "pipeline/build/saved_hashes.h"

#include "shard/distinct.h"

xorpack_status saved_writer_open(struct saved_writer *saved, const char *path, mode_t mode,
                                 const struct key_rule *rule, uint64_t depths,
                                 xorpack_error *error) {
    saved->header = (struct saved_header){.rule = *rule, .depths = depths};
    TRY(staged_open(&saved->file, path, mode, error));
    return saved_writer_rewind(saved, error);
}

xorpack_status saved_writer_rewind(struct saved_writer *saved, xorpack_error *error) {
    saved->header.sums = (struct saved_sums){0};
    saved->filled = false;
    return staged_truncate(&saved->file, saved_header_size(&saved->header.rule), error);
}

xorpack_status saved_append_group(struct group group, unsigned group_bits, struct buffer *scratch,
                                  struct buffer *output, struct saved_sums *sums,
                                  xorpack_error *error) {
    TRY(buffer_reserve(scratch, distinct_scratch_size(group.count), error));
    TRY(buffer_reserve(output, 8 * group.count, error));
    distinct_sort(group.hashes, group.count, group_bits, scratch->bytes, buffer_end(output));
    saved_sums_add(sums, buffer_end(output), group.count);
    output->size += 8 * group.count;
    return XORPACK_OK;
}

struct saving {
    struct saved_writer *saved;
    unsigned group_bits;
};

static xorpack_status visit(void *context, void *sums, struct morsel *morsel,
                            xorpack_error *error) {
    const struct saving *saving = context;
    TRY(buffer_reserve(&morsel->outputs[0], 8 * morsel_hashes(morsel), error));
    for (uint64_t i = 0; i < morsel->group_count; i++) {
        struct group group = morsel->groups[0][i];
        TRY(buffer_reserve(&morsel->scratch, distinct_scratch_size(group.count), error));
        group.count = distinct_keep(group.hashes, group.count, morsel->scratch.bytes);
        TRY(saved_append_group(group, saving->group_bits, &morsel->scratch, &morsel->outputs[0],
                               sums, error));
    }
    return XORPACK_OK;
}

static xorpack_status commit(void *context, void *worker, xorpack_error *error) {
    struct saved_sums *sums = worker;
    (void)error;
    saved_sums_merge(&((struct saving *)context)->saved->header.sums, *sums);
    *sums = (struct saved_sums){0};
    return XORPACK_OK;
}

static xorpack_status fill(struct saved_writer *saved, struct store *store, xorpack_error *error) {
    static const struct visitor visitor = {sizeof(struct saved_sums), visit, commit, NULL};
    struct saving saving = {saved, walk_group_bits(store->tally.count)};
    struct walk walk = {.step = "saving hashes",
                        .stores = {store},
                        .range = EVERY_HASH,
                        .group_bits = saving.group_bits,
                        .most_morsel_bits = saving.group_bits,
                        .visitor = &visitor,
                        .memory = {.in_buffers = SET_SCRATCH_MEMORY, .for_each_hash = 8},
                        .context = &saving,
                        .files = {&saved->file}};
    return walk_run(&walk, error);
}

xorpack_status saved_writer_finish(struct saved_writer *saved, struct store *store,
                                   xorpack_error *error) {
    uint8_t header[SAVED_HEADER_SIZE];
    if (!saved->filled) TRY(fill(saved, store, error));
    saved_header_encode(&saved->header, header);
    return staged_write_at(&saved->file, 0, header, saved_header_size(&saved->header.rule), error);
}
