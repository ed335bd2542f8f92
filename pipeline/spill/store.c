/* A partition in memory is a chain of aligned blocks, so that adding a hash needs one pointer and
 * no count: a block is full when the pointer reaches the next multiple of the block size. */
#include "pipeline/spill/store.h"

#include "formats/io/system.h"
#include "shard/shard.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { SLAB_SIZE = 2 << 20, LARGEST_BLOCK = 8192, CACHE_LINE = 64 };

struct block {
    struct block *previous;
    uint64_t hashes[];
};

struct appender {
    struct store *store;
    struct appender *next;
    bool open;
    struct spill_file *file;
    struct tally tally; /* since it was opened */
    char **slabs;
    size_t slab_count, blocks_used;
    uint64_t *ends[]; /* for each partition, where its next hash goes; NULL while it is empty */
};

/* A block for every partition fits one slab. */
static size_t block_size(const struct store *store) {
    return min_u64(LARGEST_BLOCK, SLAB_SIZE >> log2_up(store->partitions));
}

static size_t block_hashes(const struct store *store) { return block_size(store) / 8 - 1; }

static struct block *block_ending_at(const struct store *store, uint64_t *end) {
    if (!end) return NULL;
    char *last = (char *)(end - 1);
    return (struct block *)(last - (uintptr_t)last % block_size(store));
}

xorpack_status store_create(struct store **out, struct workspace *workspace, unsigned bits,
                            struct hash_range range, xorpack_error *error) {
    struct store *store = *out = malloc(sizeof *store);
    if (!store) return error_no_memory(error);
    uint64_t first = hash_prefix(range.first, bits);
    *store = (struct store){.workspace = workspace,
                            .range = range,
                            .bits = bits,
                            .first_partition = first,
                            .partitions = hash_prefix(range.last, bits) + 1 - first,
                            .files_lock = PTHREAD_MUTEX_INITIALIZER,
                            .next = workspace->stores};
    workspace->stores = store;
    return XORPACK_OK;
}

xorpack_status store_add_file(struct store *store, int fd, const char *name, const char *remedy,
                              struct spill_file **out, xorpack_error *error) {
    TRY(spill_file_create(out, fd, name, remedy, store->partitions, block_hashes(store), error));
    pthread_mutex_lock(&store->files_lock);
    (*out)->next = store->files;
    store->files = *out;
    pthread_mutex_unlock(&store->files_lock);
    return XORPACK_OK;
}

static void release_slabs(struct appender *appender) {
    struct workspace *workspace = appender->store->workspace;
    workspace->stored -= appender->slab_count * SLAB_SIZE;
    budget_release(&workspace->budget, appender->slab_count * SLAB_SIZE);
    while (appender->slab_count) pages_free(appender->slabs[--appender->slab_count], SLAB_SIZE);
}

void store_free(struct store *store) {
    if (!store) return;
    for (struct appender *appender = store->appenders, *next; appender; appender = next) {
        next = appender->next;
        release_slabs(appender);
        free(appender->slabs);
        free(appender);
    }
    for (struct spill_file *file = store->files, *next; file; file = next) {
        next = file->next;
        spill_file_free(file);
    }
    struct store **link = &store->workspace->stores;
    while (*link != store) link = &(*link)->next;
    *link = store->next;
    free(store);
}

static xorpack_status add_slab(struct appender *appender, xorpack_error *error) {
    struct workspace *workspace = appender->store->workspace;
    if (!budget_reserve(&workspace->budget, SLAB_SIZE)) return error_over_budget(error);
    char **slabs = reallocarray(appender->slabs, appender->slab_count + 1, sizeof *slabs);
    if (slabs) appender->slabs = slabs;
    char *slab = slabs ? pages_allocate(SLAB_SIZE) : NULL;
    if (!slab) {
        budget_release(&workspace->budget, SLAB_SIZE);
        return error_no_memory(error);
    }
    appender->slabs[appender->slab_count++] = slab;
    workspace->stored += SLAB_SIZE;
    return XORPACK_OK;
}

uint64_t store_appenders_cost(const struct store *store, unsigned count) {
    for (const struct appender *each = store->appenders; each && count; each = each->next)
        count -= !each->open && each->slab_count;
    return (uint64_t)count * APPENDER_MEMORY;
}

/* One that holds memory is preferred, as store_appenders_cost expects. */
static struct appender *closed_appender(const struct store *store) {
    struct appender *found = NULL;
    for (struct appender *each = store->appenders; each; each = each->next)
        if (!each->open && (!found || each->slab_count)) found = each;
    return found;
}

xorpack_status appender_open(struct appender **out, struct store *store, xorpack_error *error) {
    struct appender *appender = closed_appender(store);
    if (!appender) {
        /* The padding keeps another thread's data off the last line of `ends`. */
        appender =
            calloc(1, sizeof *appender + store->partitions * sizeof(uint64_t *) + CACHE_LINE);
        if (!appender) return error_no_memory(error);
        *appender =
            (struct appender){.store = store, .next = store->appenders, .file = store->shared_file};
        store->appenders = appender;
    }
    while (appender->slab_count * SLAB_SIZE < APPENDER_MEMORY) TRY(add_slab(appender, error));
    appender->open = true;
    *out = appender;
    return XORPACK_OK;
}

void appender_close(struct appender *appender) {
    if (!appender) return;
    tally_add(&appender->store->tally, appender->tally);
    appender->tally = (struct tally){0};
    appender->open = false;
}

/* A file for each appender, because a file system lets one thread write into a file at a time. */
static xorpack_status create_own_file(struct appender *appender, xorpack_error *error) {
    const char *directory = appender->store->workspace->directory;
    int fd;
    TRY(file_create_unnamed(directory, &fd, error));
    xorpack_status status =
        store_add_file(appender->store, fd, path_format("a spill file in %s", directory).text, NULL,
                       &appender->file, error);
    close(fd);
    return status;
}

/* Fills `vector` from its end, since chains run from the newest block to the oldest. Returns where
 * it starts. */
static struct iovec *gather_runs(struct appender *appender, struct run *runs,
                                 struct iovec *vector) {
    const struct store *store = appender->store;
    for (uint64_t partition = store->partitions; partition--;) {
        uint64_t *end = appender->ends[partition];
        if (!end) continue;
        struct block *newest = block_ending_at(store, end);
        for (struct block *block = newest; block; block = block->previous) {
            size_t count = block == newest ? (size_t)(end - block->hashes) : block_hashes(store);
            *--vector = (struct iovec){block->hashes, 8 * count};
            runs[partition].count += count;
            runs[partition].checksum += checksum(block->hashes, 8 * count);
        }
        vector--; /* for the run's link */
        appender->ends[partition] = NULL;
    }
    return vector;
}

static xorpack_status spill(struct appender *appender, xorpack_error *error) {
    if (!appender->blocks_used) return XORPACK_OK;
    if (!appender->file) TRY(create_own_file(appender, error));
    size_t partitions = appender->store->partitions, entries = appender->blocks_used + partitions;
    struct run *runs = calloc(1, partitions * sizeof *runs + entries * sizeof(struct iovec));
    if (!runs) return error_no_memory(error);
    struct iovec *end = (struct iovec *)(runs + partitions) + entries;
    struct iovec *vector = gather_runs(appender, runs, end);
    xorpack_status status =
        spill_file_write(appender->file, runs, vector, (size_t)(end - vector), error);
    appender->blocks_used = 0;
    free(runs);
    return status;
}

static xorpack_status grow_or_spill(struct appender *appender, xorpack_error *error) {
    const struct workspace *workspace = appender->store->workspace;
    xorpack_status status = workspace->stored + SLAB_SIZE > workspace_store_share(workspace)
                                ? XORPACK_ERROR_LIMIT
                                : add_slab(appender, error);
    return status == XORPACK_ERROR_LIMIT ? spill(appender, error) : status;
}

__attribute__((noinline)) static xorpack_status
start_block(struct appender *appender, uint64_t partition, xorpack_error *error) {
    const size_t size = block_size(appender->store);
    if (appender->blocks_used * size == appender->slab_count * SLAB_SIZE)
        TRY(grow_or_spill(appender, error));
    size_t offset = appender->blocks_used++ * size;
    struct block *block = (void *)(appender->slabs[offset / SLAB_SIZE] + offset % SLAB_SIZE);
    block->previous = block_ending_at(appender->store, appender->ends[partition]);
    appender->ends[partition] = block->hashes;
    return XORPACK_OK;
}

xorpack_status appender_add(void *context, const uint64_t *hashes, size_t count,
                            xorpack_error *error) {
    struct appender *appender = context;
    const struct store *store = appender->store;
    const uint64_t first = store->first_partition, partitions = store->partitions;
    const uintptr_t within_block = block_size(store) - 1;
    const unsigned shift = 64 - store->bits;
    tally_add(&appender->tally, tally_of(hashes, count));
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hashes[i], partition = (hash >> shift) - first;
        /* Only a damaged run yields a hash out of range, and its checksum then stops the build. */
        if (UNLIKELY(partition >= partitions)) continue;
        if (UNLIKELY(!((uintptr_t)appender->ends[partition] & within_block)))
            TRY(start_block(appender, partition, error));
        uint64_t *end = appender->ends[partition]++;
        *end = hash;
        __builtin_prefetch((char *)end + CACHE_LINE, 1);
    }
    return XORPACK_OK;
}

static uint64_t store_memory(const struct store *store) {
    uint64_t slabs = 0;
    for (const struct appender *each = store->appenders; each; each = each->next)
        slabs += each->slab_count;
    return slabs * SLAB_SIZE;
}

static xorpack_status evict_appenders(void *context, unsigned thread, xorpack_error *error) {
    _Atomic(struct appender *) *unclaimed = context;
    (void)thread;
    for (struct appender *appender = *unclaimed; appender;) {
        if (!atomic_compare_exchange_weak(unclaimed, &appender, appender->next)) continue;
        TRY(spill(appender, error));
        release_slabs(appender);
        appender = *unclaimed;
    }
    return XORPACK_OK;
}

xorpack_status store_evict(struct store *store, xorpack_error *error) {
    struct workspace *workspace = store->workspace;
    _Atomic(struct appender *) unclaimed = store->appenders;
    unsigned threads = workspace_threads_within(workspace, store_memory(store), APPENDER_MEMORY);
    return parallel_run(&workspace->monitor, threads, evict_appenders, &unclaimed, error);
}

xorpack_status store_finish(struct store *store, xorpack_error *error) {
    return store->files ? store_evict(store, error) : XORPACK_OK;
}

xorpack_status stores_make_room(struct workspace *workspace, uint64_t size, xorpack_error *error) {
    while (workspace->budget.left < size && workspace->stored) {
        struct store *largest = workspace->stores;
        for (struct store *store = largest; store; store = store->next)
            if (store_memory(store) > store_memory(largest)) largest = store;
        if (largest) TRY(store_evict(largest, error));
    }
    return XORPACK_OK;
}

xorpack_status stores_reserve_beside(struct workspace *workspace, uint64_t size,
                                     xorpack_error *error) {
    TRY(stores_make_room(workspace, size, error));
    if (budget_reserve(&workspace->budget, size)) return XORPACK_OK;
    workspace->shortfall = size;
    return error_over_budget(error);
}

/* The CPU cannot guess where the next block is, so it is fetched a slice at a time while this one
 * is taken. */
static xorpack_status scan_chain(const struct store *store, uint64_t *end, const struct scan *scan,
                                 xorpack_error *error) {
    enum { SLICE = 128 };
    const struct block *newest = block_ending_at(store, end);
    for (const struct block *block = newest; block; block = block->previous) {
        size_t count = block == newest ? (size_t)(end - block->hashes) : block_hashes(store);
        for (size_t first = 0; first < count; first += SLICE) {
            size_t some = min_u64(SLICE, count - first);
            for (size_t i = first; block->previous && i < first + some; i += CACHE_LINE / 8)
                __builtin_prefetch(block->previous->hashes + i);
            TRY(scan->take(scan->context, block->hashes + first, some, error));
        }
    }
    return XORPACK_OK;
}

unsigned store_sections(const struct store *store) {
    unsigned count = 0;
    for (const struct appender *each = store->appenders; each; each = each->next) count++;
    for (const struct spill_file *each = store->files; each; each = each->next) count++;
    return count;
}

static xorpack_status scan_sections(const struct store *store, uint64_t partition, unsigned first,
                                    unsigned end, struct scan *scan, xorpack_error *error) {
    unsigned section = 0;
    partition -= store->first_partition;
    for (const struct appender *each = store->appenders; each; each = each->next, section++)
        if (section >= first && section < end)
            TRY(scan_chain(store, each->ends[partition], scan, error));
    for (const struct spill_file *each = store->files; each; each = each->next, section++)
        if (section >= first && section < end)
            TRY(spill_file_read(each, partition, scan->take, scan->context, &scan->buffer, error));
    return XORPACK_OK;
}

xorpack_status store_scan_section(const struct store *store, uint64_t partition, unsigned section,
                                  struct scan *scan, xorpack_error *error) {
    return scan_sections(store, partition, section, section + 1, scan, error);
}

xorpack_status store_scan(const struct store *store, struct hash_range range, struct scan *scan,
                          xorpack_error *error) {
    range = range_within(range, store->range);
    if (range_is_empty(range)) return XORPACK_OK;
    for (uint64_t partition = hash_prefix(range.first, store->bits);
         partition <= hash_prefix(range.last, store->bits); partition++)
        TRY(scan_sections(store, partition, 0, UINT_MAX, scan, error));
    return XORPACK_OK;
}

xorpack_status require_none_lost(struct tally put, struct tally got, xorpack_error *error) {
    if (tally_equal(put, got)) return XORPACK_OK;
    return error_set(error, XORPACK_ERROR_IO,
                     "keys were lost or changed on the way: %" PRIu64 " with sum %016" PRIx64
                     " went in, and %" PRIu64 " with sum %016" PRIx64
                     " came out; check the machine's memory and disk",
                     put.count, put.sum, got.count, got.sum);
}
