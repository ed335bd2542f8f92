#include "shard/sizing.h"

/* The peeler keeps the distance between an edge's slots in 16 signed bits. It spans up to two
 * segments when there is one start, and up to three when there are more. */
enum { MAX_XOR_SEGMENT = 16376, MAX_FUSE_SEGMENT = 10920 };

unsigned sizing_shard_bits(enum layout layout, uint64_t keys) {
    /* An xor shard must be built inside the L2 cache; a fuse shard must be large to be dense. */
    uint64_t most_keys = layout == LAYOUT_XOR ? 1 << 15 : 1 << 21;
    return (unsigned)min_u64(log2_up(keys / most_keys + 1), MAX_SHARD_BITS);
}

unsigned sizing_frame_bits(enum layout layout, unsigned shard_bits) {
    return shard_bits - (layout == LAYOUT_XOR ? (unsigned)min_u64(shard_bits, 3) : 0);
}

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

struct shard sizing_shard(const struct recipe *recipe, uint64_t keys, unsigned attempt) {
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
    /* From 1, since scramble(0) is 0, and a small seed is a poor multiplier. */
    uint32_t seed = (uint32_t)scramble((uint64_t)recipe->layer_seed << 32 | (attempt + 1)) | 1;
    return (struct shard){0, seed, (uint16_t)length, (uint16_t)(segments - 2)};
}
