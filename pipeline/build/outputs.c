#include "pipeline/build/outputs.h"

#include "pipeline/build/guard.h"
#include "pipeline/build/lists.h"

xorpack_status outputs_open(xorpack_builder *builder, xorpack_error *error) {
    const struct build_options *options = &builder->options;
    TRY(writer_open(&builder->bundle, options->output.text, 0666, error));
    if (!*options->save_hashes.text) return XORPACK_OK;
    return saved_writer_open(&builder->saved, options->save_hashes.text,
                             mode_for_seed(&options->rule), &options->rule,
                             builder->lists[LIST_MEMBERS].depths, error);
}

static xorpack_status guard_previous_sets(const xorpack_builder *builder, struct tally listed,
                                          struct tally members, xorpack_error *error) {
    const struct build_options *options = &builder->options;
    bool piped = builder->lists[LIST_MEMBERS].piped;
    if (options->force) return XORPACK_OK;
    TRY(guard_shrinking_file(options->output.text, members.count, piped, error));
    if (!*options->save_hashes.text) return XORPACK_OK;
    return guard_shrinking_file(options->save_hashes.text, listed.count, piped, error);
}

xorpack_status outputs_commit(xorpack_builder *builder, struct tally listed, struct tally members,
                              xorpack_error *error) {
    const struct key_list *list = &builder->lists[LIST_MEMBERS];
    struct build_results *results = &builder->results;
    struct index *index = &builder->bundle.stored.index;
    TRY(guard_previous_sets(builder, listed, members, error));
    index->flags |= lists_flags(builder);
    index->rule = builder->options.rule;
    index->depths = list->depths;
    index->listed = listed;
    index->members = members;
    TRY(writer_seal(&builder->bundle, error));
    index_describe(index, &results->written);
    results->size = builder->bundle.file.size;
    results->duplicates = list->hashes->tally.count - listed.count;
    results->excluded = listed.count - members.count;

    bool saves = *builder->options.save_hashes.text;
    struct staged_file *files[] = {&builder->saved.file, &builder->bundle.file};
    if (saves) {
        TRY(saved_writer_finish(&builder->saved, list->hashes, error));
        TRY(require_none_lost(listed, builder->saved.header.sums.tally, error));
    }
    TRY(monitor_begin(&builder->workspace.monitor, "syncing", "bytes", 0, error));
    return saves ? staged_commit_together(files, COUNT_OF(files), error)
                 : staged_commit(&builder->bundle.file, error);
}
