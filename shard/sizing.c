#include "shard/sizing.h"

#include "shard/distinct.h"
#include "shard/ribbon/ribbon.h"
#include "shard/xor/xor.h"

enum { BOUNDED_ATTEMPTS = 6 };

static const struct {
    const struct table_solver *solver;
    uint64_t most_shard_keys; /* on average; a shard gets from half of this up */
    unsigned frame_shard_bits;
} layouts[LAYOUTS] = {
    /* Small enough to be peeled in cache. */
    [LAYOUT_XOR] = {&xor_solver, 1 << 15, 3},
    /* Only a large one is dense. */
    [LAYOUT_FUSE] = {&xor_solver, 1 << 21, 0},
    /* Large enough to spread the cost of its bounds, and well below what those can count. */
    [LAYOUT_RIBBON] = {&ribbon_solver, 45000, 3},
};

const struct table_solver *table_solver_of(enum layout layout) { return layouts[layout].solver; }

unsigned sizing_shard_bits(enum layout layout, uint64_t keys) {
    return (unsigned)min_u64(log2_up(keys / layouts[layout].most_shard_keys + 1), MAX_SHARD_BITS);
}

unsigned sizing_frame_bits(enum layout layout, unsigned shard_bits) {
    return shard_bits - (unsigned)min_u64(shard_bits, layouts[layout].frame_shard_bits);
}

size_t shard_scratch_size(const struct recipe *recipe, size_t keys) {
    const struct table_solver *solver = table_solver_of(recipe->layout);
    size_t size = distinct_scratch_size(keys);
    for (unsigned attempt = 0; attempt < BOUNDED_ATTEMPTS; attempt++) {
        struct shard planned = solver->plan(recipe, keys, attempt);
        size = max_u64(size, solver->scratch_size(&planned, keys));
    }
    return size;
}

size_t shard_table_bound(const struct recipe *recipe, size_t keys) {
    struct shard planned = table_solver_of(recipe->layout)->plan(recipe, keys, BOUNDED_ATTEMPTS);
    return shard_table_size(recipe->layout, recipe->bits, &planned) + PACKING_SLACK;
}

uint64_t table_expected_size(const struct recipe *recipe, uint64_t keys) {
    unsigned shard_bits = sizing_shard_bits(recipe->layout, keys);
    struct shard typical = table_solver_of(recipe->layout)->typical(recipe, keys >> shard_bits);
    return shard_table_size(recipe->layout, recipe->bits, &typical) << shard_bits;
}

/* A base of b bits and its remove layer take b + 1 + others / members / 2^b bits a member, which is
 * least at b = floor(log2(others / members)). At b = 0 that is the remove layer alone. */
unsigned sizing_exact_base_bits(uint64_t members, uint64_t others) {
    uint64_t ratio = others / max_u64(members, 1);
    return ratio < 2 ? 0 : (unsigned)min_u64(log2_up(ratio / 2 + 1), MAX_BITS);
}
