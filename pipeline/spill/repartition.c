#include "pipeline/spill/repartition.h"

#include <stdlib.h>

struct repartitioning {
    const struct store *store;
    uint64_t partition;
    unsigned sections;
    _Atomic unsigned next_section;
    struct appender **appenders;
};

static xorpack_status copy_sections(void *context, unsigned thread, xorpack_error *error) {
    struct repartitioning *job = context;
    struct scan scan = {.take = appender_add, .context = job->appenders[thread]};
    xorpack_status status = XORPACK_OK;
    for (unsigned section; !status && (section = job->next_section++) < job->sections;)
        status = store_scan_section(job->store, job->partition, section, &scan, error);
    buffer_free(&scan.buffer);
    return status;
}

xorpack_status repartition(struct store **out, const struct store *store, uint64_t partition,
                           unsigned bits, xorpack_error *error) {
    struct workspace *workspace = store->workspace;
    struct hash_range range = range_of_prefixes(partition, partition + 1, store->bits);
    TRY(store_create(out, workspace, bits, range, error));
    if (range_is_empty(range_within(range, store->range))) return XORPACK_OK;

    unsigned threads = workspace_threads_within(workspace, workspace_working_share(workspace),
                                                2 * APPENDER_MEMORY);
    TRY(stores_make_room(workspace, store_appenders_cost(*out, threads), error));
    struct repartitioning job = {store, partition, store_sections(store), 0,
                                 calloc(threads, sizeof(struct appender *))};
    if (!job.appenders) return error_no_memory(error);
    xorpack_status status = XORPACK_OK;
    for (unsigned i = 0; !status && i < threads; i++)
        status = appender_open(&job.appenders[i], *out, error);
    if (!status) status = parallel_run(&workspace->monitor, threads, copy_sections, &job, error);
    for (unsigned i = 0; i < threads; i++) appender_close(job.appenders[i]);
    free(job.appenders);
    return status ? status : store_finish(*out, error);
}
