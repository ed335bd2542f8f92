/* How many slots a ribbon shard may get, and the memory in which it is solved. */
#include "shard/ribbon/buckets.h"
#include "shard/scratch.h"

/* The 16 bits of a bound count no further, so a shard with more keys fails at once. */
enum { MOST_KEYS = LAST_START + RIBBON_WIDTH };

static struct shard with_last_start(uint64_t slot) {
    return (struct shard){.last_start = (uint32_t)min_u64(round_up(slot, GROUP_SLOTS), LAST_START)};
}

/* Room for crowded buckets, which only chosen keys make, to spread out. */
static struct shard plan(const struct recipe *recipe, uint64_t keys, unsigned attempt) {
    (void)recipe;
    (void)attempt;
    return with_last_start(keys + keys / 4 + 256);
}

static struct shard typical(const struct recipe *recipe, uint64_t keys) {
    (void)recipe;
    uint64_t slots = keys + keys / 1000 + 24;
    return with_last_start(slots - min_u64(slots, RIBBON_WIDTH));
}

static struct rows carve_rows(struct carver *carver, size_t count) {
    struct rows rows;
    rows.low = carve(carver, count, sizeof(uint32_t));
    rows.high = carve(carver, count, sizeof(uint32_t));
    rows.value = carve(carver, count, sizeof(uint32_t));
    return rows;
}

/* One bucket may have all the keys. */
static struct ribbon_scratch carve_all(struct carver *carver, const struct shard *shard,
                                       size_t keys) {
    struct ribbon_scratch scratch;
    scratch.by_bucket = carve(carver, keys, sizeof(uint64_t));
    scratch.pivots = carve_rows(carver, ribbon_slots(shard));
    scratch.fractions = carve(carver, keys, sizeof(uint32_t));
    scratch.groups = carve(carver, keys, sizeof(uint32_t));
    scratch.group_sizes = carve(carver, ribbon_slots(shard) / GROUP_SLOTS, sizeof(uint32_t));
    scratch.by_group = carve(carver, keys, sizeof(uint64_t));
    scratch.sorted_groups = carve(carver, keys, sizeof(uint32_t));
    scratch.rows = carve_rows(carver, keys);
    return scratch;
}

static size_t scratch_size(const struct shard *planned, size_t keys) {
    struct carver carver = {0};
    carve_all(&carver, planned, min_u64(keys, MOST_KEYS));
    return carver.used;
}

static size_t solve(struct shard *shard, struct fingerprinter fingerprinter, struct shard_keys keys,
                    void *memory, uint8_t *table) {
    size_t total = keys.count + keys.stranger_count;
    if (total > MOST_KEYS) return total;
    struct ribbon_scratch scratch = carve_all(&(struct carver){memory, 0}, shard, total);
    return KERNEL_PICK(solve_buckets)(&scratch, shard, fingerprinter, keys, table);
}

const struct table_solver ribbon_solver = {plan, typical, scratch_size, solve};
