#include "pipeline/sweep.h"

#include "pipeline/progress.h"
#include "pipeline/unit.h"
#include "shard/table.h"

#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>

enum {
    MAX_FAN_OUT_BITS = 10, /* more leaves than this are too many to scatter into at once */
    MAX_REREAD_BITS = 2,   /* a bucket is read by up to four units; beyond that it is split first */
    LOADER_MEMORY = 3 << 20,
};

/* One level of a sweep: its stores, or the finer ones that one bucket of them was split into. */
struct pass {
    struct store *stores[2];
    struct range range;
    size_t capacities[2];
};

struct range range_of_prefixes(uint64_t first, uint64_t end, unsigned bits) {
    if (first >= end) return (struct range){1, 0};
    return (struct range){first << (32 - bits) << 32, (end << (32 - bits) << 32) - 1};
}

static struct range range_within(struct range a, struct range b) {
    return (struct range){max_u64(a.first, b.first), min_u64(a.last, b.last)};
}

unsigned sweep_leaf_bits(uint64_t count) { return log2_up(count / 8192 + 1); }

void fatal_too_skewed(void) {
    fatal(EXIT_UNBUILDABLE,
          "far too many keys share one hash prefix to fit in memory, so they were "
          "probably chosen against this seed; change --seed, and keep it secret");
}

void require_none_lost(struct tally put, struct tally got) {
    if (tally_equal(put, got)) return;
    fatal(EXIT_SYSTEM,
          "keys were lost or changed on the way: %" PRIu64 " with sum %016" PRIx64
          " went in, and %" PRIu64 " with sum %016" PRIx64
          " came out; check the machine's memory and disk",
          put.count, put.sum, got.count, got.sum);
}

static uint64_t worker_memory(const struct sweep *sweep, const struct pass *pass,
                              unsigned unit_bits) {
    uint64_t leaf_bytes =
        pass->capacities[0] * (8 + sweep->bytes_per_key) + pass->capacities[1] * 8;
    return LOADER_MEMORY + sweep->worker_memory + (leaf_bytes << (sweep->leaf_bits - unit_bits));
}

static uint64_t usable_memory(const struct sweep *sweep) {
    const struct machine *machine = sweep->stores[0]->machine;
    return min_u64(machine_free_memory(machine),
                   sweep->fills_store ? machine_filling_memory(machine) : UINT64_MAX);
}

/* A quarter is kept back for leaves that outgrow their room. */
static uint64_t planned_memory(const struct sweep *sweep) { return usable_memory(sweep) / 4 * 3; }

static unsigned choose_unit_bits(const struct sweep *sweep, const struct pass *pass) {
    const struct machine *machine = pass->stores[0]->machine;
    unsigned bits = (unsigned)min_u64(pass->stores[0]->bits, sweep->group_bits);
    for (; bits < sweep->group_bits; bits++) {
        uint64_t each = worker_memory(sweep, pass, bits),
                 smallest = worker_memory(sweep, pass, sweep->group_bits);
        bool fits = each * machine->threads <= planned_memory(sweep) ||
                    (each <= 2 * smallest && each <= planned_memory(sweep));
        if (fits && sweep->leaf_bits - bits <= MAX_FAN_OUT_BITS) break;
    }
    return bits;
}

static void make_room_for_one_worker(const struct pass *pass, uint64_t needed) {
    const struct machine *machine = pass->stores[0]->machine;
    for (int side = 0; side < 2 && pass->stores[side] && needed > machine_free_memory(machine);
         side++)
        store_evict(pass->stores[side]);
    if (needed > machine_free_memory(machine))
        fatal(EXIT_SYSTEM,
              "one shard needs more memory than the cap allows; raise --memory to at least %" PRIu64
              "M",
              divide_up(machine->memory - machine_free_memory(machine) + needed, 1 << 20));
}

static bool sweep_units(struct sweep *sweep, const struct pass *pass, unsigned unit_bits) {
    const struct machine *machine = pass->stores[0]->machine;
    uint64_t each = worker_memory(sweep, pass, unit_bits);
    uint64_t first = hash_prefix(pass->range.first, unit_bits),
             last = hash_prefix(pass->range.last, unit_bits);
    make_room_for_one_worker(pass, each);
    uint64_t workers =
        min_u64(machine_workers(machine, planned_memory(sweep), each), last - first + 1);
    _Atomic int64_t spare_memory =
        (int64_t)(max_u64(usable_memory(sweep), each + each / 4) - workers * each);
    _Atomic bool overflowed = false;
    unsigned sides = pass->stores[1] ? 2 : 1;

#pragma omp parallel num_threads((int)workers)
    {
        struct loader loader = {.leaf_bits = sweep->leaf_bits, .spare_memory = &spare_memory};
        struct buffer *written = &loader.unit.written;
        void *worker = allocate(1, sweep->worker_size);
#pragma omp for ordered schedule(dynamic) nowait
        for (uint64_t unit = first; unit <= last; unit++) {
            if (overflowed) continue;
            struct range range =
                range_within(pass->range, range_of_prefixes(unit, unit + 1, unit_bits));
            struct tally seen[2] = {0};
            loader.unit.first_leaf = hash_prefix(range.first, sweep->leaf_bits);
            loader.unit.leaf_count =
                hash_prefix(range.last, sweep->leaf_bits) + 1 - loader.unit.first_leaf;
            for (unsigned side = 0; side < sides; side++)
                loader_fill(&loader, side, pass->stores[side], pass->capacities[side]);
            if (loader.overflowed) overflowed = true;
            else sweep->visit(sweep->context, worker, &loader.unit);
            for (unsigned side = 0; side < sides; side++)
                seen[side] = loader_release(&loader, side);
            uint64_t offset = 0;
#pragma omp ordered
            if (!overflowed) {
                sweep->commit(sweep->context, worker);
                for (unsigned side = 0; side < sides; side++)
                    tally_add(&sweep->seen[side], seen[side]);
                progress_update(sweep->seen[0].count);
                if (sweep->output)
                    offset = sweep->output->size, sweep->output->size += written->size;
            }
            /* Only its place was settled in order, so that threads write side by side. */
            if (sweep->output && !overflowed)
                output_write_at(sweep->output, offset, written->bytes, written->size);
            written->size = 0;
        }
        if (sweep->dismiss) sweep->dismiss(worker);
        free(worker);
        loader_free(&loader);
    }
    return !overflowed;
}

static void add_to_shelf(void *shelf, const uint64_t *hashes, size_t count) {
    shelf_add(shelf, hashes, count);
}

static struct store *split_bucket(const struct store *store, uint64_t bucket, unsigned bits) {
    struct store *finer = store_create_within(store, bucket, bits);
    const struct machine *machine = store->machine;
#pragma omp parallel num_threads((int)machine_workers(machine, machine_filling_memory(machine),    \
                                                      2 * shelf_least_memory(BUCKET_BITS)))
    {
        struct scan scan = {.take = add_to_shelf,
                            .context = shelf_create(finer),
                            .part = (unsigned)omp_get_thread_num(),
                            .parts = (unsigned)omp_get_num_threads()};
        store_scan(store, bucket, &scan);
        buffer_free(&scan.buffer);
    }
    store_settle(finer);
    return finer;
}

static bool sweep_pass(struct sweep *sweep, const struct pass *pass) {
    unsigned bucket_bits = pass->stores[0]->bits, unit_bits = choose_unit_bits(sweep, pass);
    if (unit_bits <= bucket_bits + MAX_REREAD_BITS) return sweep_units(sweep, pass, unit_bits);

    bool fitted = true;
    for (uint64_t bucket = hash_prefix(pass->range.first, bucket_bits);
         fitted && bucket <= hash_prefix(pass->range.last, bucket_bits); bucket++) {
        struct pass finer = *pass;
        finer.range = range_within(pass->range, range_of_prefixes(bucket, bucket + 1, bucket_bits));
        for (int side = 0; side < 2 && pass->stores[side]; side++)
            finer.stores[side] =
                split_bucket(pass->stores[side], bucket,
                             (unsigned)min_u64(bucket_bits + BUCKET_BITS, sweep->group_bits));
        fitted = sweep_pass(sweep, &finer);
        store_free(finer.stores[0]);
        store_free(finer.stores[1]);
    }
    return fitted;
}

bool sweep_run(struct sweep *sweep) {
    if (sweep->range.first > sweep->range.last) return true;
    struct pass pass = {{sweep->stores[0], sweep->stores[1]}, sweep->range, {0, 0}};
    for (int side = 0; side < (sweep->stores[1] ? 2 : 1); side++) {
        uint64_t count = sweep->stores[side]->tally.count;
        if (!side && sweep->distinct) count = min_u64(count, sweep->distinct + sweep->distinct / 3);
        pass.capacities[side] = leaf_capacity(count >> sweep->leaf_bits);
    }
    double share = (double)(sweep->range.last - sweep->range.first) * 0x1p-64;
    progress_begin(sweep->phase, "keys", (uint64_t)(share * (double)sweep->stores[0]->tally.count));
    bool fitted = sweep_pass(sweep, &pass);
    progress_end();
    for (int side = 0; fitted && share == 1 && side < 2 && sweep->stores[side]; side++)
        require_none_lost(sweep->stores[side]->tally, sweep->seen[side]);
    return fitted;
}
