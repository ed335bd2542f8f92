/* How many slots an xor or fuse shard gets, and the memory in which it is peeled. */
#include "shard/xor/peel.h"

/* The peeler keeps the distance between an edge's slots in 16 signed bits. It spans up to two
 * segments when there is one start, and up to three when there are more. */
enum { MAX_XOR_SEGMENT = 16376, MAX_FUSE_SEGMENT = 10920 };

/* The largest number whose square or cube is at most the value. */
static uint64_t integer_root(uint64_t value, unsigned degree) {
    uint64_t root = 0;
    for (uint64_t bit = 1 << 19; bit; bit /= 2) {
        uint64_t next = root | bit;
        if (next * next * (degree == 3 ? next : 1) <= value) root = next;
    }
    return root;
}

/* The balance: long segments waste slots at the two ends, short ones need a wider margin. */
static uint64_t fuse_segment_length(uint64_t keys) {
    return min_u64(integer_root(keys * keys / 3, 3) + 64, MAX_FUSE_SEGMENT - 256);
}

/* Endless segments peel up to a load of 0.9179. Real ones need 1.72 / sqrt(length) less. */
static uint64_t fuse_slots(uint64_t keys) {
    uint64_t length = fuse_segment_length(keys);
    uint64_t load_per_million = 917900 - 172000000 / integer_root(length * 10000, 2);
    return keys * 1000000 / load_per_million + 2 * length;
}

/* Two seeds nearly always do. Some sizes fail for most seeds, so the table then grows as well. */
static uint64_t grown(uint64_t slots, unsigned attempt) {
    return attempt < 2 ? slots : slots + (attempt - 1) * (slots / 256 + 24);
}

static struct shard plan(const struct recipe *recipe, uint64_t keys, unsigned attempt) {
    uint64_t asked =
        recipe->slots_per_1000_keys ? keys * recipe->slots_per_1000_keys / 1000 + 1 : 0;
    uint64_t as_xor = grown(asked ? asked : keys * 123 / 100 + min_u64(keys / 4 + 24, 96), attempt);
    uint64_t as_fuse = grown(asked ? asked : fuse_slots(keys), attempt);
    uint64_t length = round_up(divide_up(as_xor, 3), 8), segments = 3;

    /* An xor shard that is far too large, as only chosen keys make it, gets many segments too. */
    if (length > MAX_XOR_SEGMENT || (recipe->layout == LAYOUT_FUSE && as_fuse < as_xor / 50 * 49)) {
        segments = divide_up(as_fuse, fuse_segment_length(keys));
        length = round_up(divide_up(as_fuse, segments), 8);
    }
    return (struct shard){.segment_length = (uint16_t)length, .starts = (uint16_t)(segments - 2)};
}

static struct shard typical(const struct recipe *recipe, uint64_t keys) {
    return plan(recipe, keys, 0);
}

static struct peeler carve_peeler(struct carver *carver, const struct shard *shard, size_t keys) {
    struct peeler peeler = {.cells = carve(carver, xor_slots(shard), sizeof(uint64_t))};
    size_t part_slots = divide_up(shard->starts + 2u, 3) * shard->segment_length;
    for (int part = 0; part < 3; part++) {
        peeler.queue[part] = carve(carver, part_slots, sizeof(uint32_t));
        peeler.queue_end[part] = peeler.queue[part];
    }
    peeler.words = carve(carver, keys, sizeof(uint64_t));
    peeler.owners = carve(carver, keys, sizeof(uint32_t));
    peeler.group_ends = carve(carver, shard->starts, sizeof(uint32_t));
    peeler.round_starts = carve(carver, keys, sizeof(uint32_t));
    return peeler;
}

static size_t scratch_size(const struct shard *planned, size_t keys) {
    struct carver carver = {0};
    carve_peeler(&carver, planned, keys);
    return carver.used;
}

static size_t solve(struct shard *shard, struct fingerprinter fingerprinter, struct shard_keys keys,
                    void *scratch, uint8_t *table) {
    struct peeler peeler = carve_peeler(&(struct carver){scratch, 0}, shard, keys.count);
    return KERNEL_PICK(peel_shard)(&peeler, shard, fingerprinter, keys.hashes, keys.count, table);
}

const struct table_solver xor_solver = {plan, typical, scratch_size, solve};
