/* Elimination and back-substitution, eight equations at a time.
 *
 * Pivots run about 30 slots ahead of starts, so a new equation meets that many. Eight neighbours
 * meet nearly the same ones, and go through them together, in vector lanes and with no branch.
 */
#include "shard/ribbon/matrix.h"

#include "shard/cpu/simd.h"

enum {
    BATCH = 8,
    RAGGED_GROUPS = 2,      /* the last groups with pivots; those before them seldom have a gap */
    LEAD_BITS = 0x7fffffff, /* of `low`: where a batch can find its leads */
};

struct batch {
    eight_u32 low, high, value;
};

/* All ones in the lanes whose top bit is set. */
#define WHERE_NEGATIVE(lanes) ((eight_u32)((eight_i32)(lanes) >> 31))

ALWAYS_INLINE void batch_load(struct batch *batch, const struct rows *rows, size_t first) {
    memcpy(&batch->low, rows->low + first, sizeof batch->low);
    memcpy(&batch->high, rows->high + first, sizeof batch->high);
    memcpy(&batch->value, rows->value + first, sizeof batch->value);
}

ALWAYS_INLINE uint64_t row_at(const struct rows *rows, size_t at) {
    return rows->low[at] | (uint64_t)rows->high[at] << 32;
}

/* Xors one equation into the lanes that `picks` marks. */
ALWAYS_INLINE void batch_xor_where(struct batch *batch, const eight_u32 *picks, uint32_t low,
                                   uint32_t high, uint32_t value) {
    simd_xor_where(&batch->low, picks, low);
    simd_xor_where(&batch->high, picks, high);
    simd_xor_where(&batch->value, picks, value);
}

/* For lanes whose bits count from `group`: clears each slot of that group that has a pivot. */
ALWAYS_INLINE void reduce_by_group(struct batch *batch, const struct rows *pivots, size_t group) {
#pragma GCC unroll 8
    for (unsigned i = 0; i < GROUP_SLOTS; i++) {
        size_t slot = group * GROUP_SLOTS + i;
        eight_u32 picks = batch->low & 1u << i;
        batch_xor_where(batch, &picks, pivots->low[slot], pivots->high[slot], pivots->value[slot]);
    }
}

/* `row` counts from `group`, and its first slot has no pivot yet. */
ALWAYS_INLINE void set_pivot(const struct rows *pivots, size_t group, uint64_t row,
                             uint32_t value) {
    size_t lead = (size_t)__builtin_ctzll(row), slot = group * GROUP_SLOTS + lead;
    row >>= lead / GROUP_SLOTS * GROUP_SLOTS;
    pivots->low[slot] = (uint32_t)row;
    pivots->high[slot] = (uint32_t)(row >> 32);
    pivots->value[slot] = value;
}

ALWAYS_INLINE void reach_slot(struct matrix *matrix, size_t slot) {
    matrix->end_group = (uint32_t)max_u64(matrix->end_group, slot / GROUP_SLOTS + 1);
}

/* The plain way, for the few equations that do not suit a batch. */
static bool add_one(struct matrix *matrix, uint32_t group, uint64_t row, uint32_t value) {
    while (row) {
        unsigned lead = (unsigned)__builtin_ctzll(row);
        size_t slot = (size_t)group * GROUP_SLOTS + lead;
        if (!matrix->pivots.low[slot]) {
            set_pivot(&matrix->pivots, group, row, value);
            reach_slot(matrix, slot);
            return true;
        }
        row ^= row_at(&matrix->pivots, slot) << lead / GROUP_SLOTS * GROUP_SLOTS;
        value ^= matrix->pivots.value[slot];
    }
    return false;
}

/* Takes eight equations through all the pivots, and leaves them counting from group `base`, which
 * RAGGED_GROUPS follow. Returns false if one still picks a slot before that.
 *
 * A lane is zero until its equation's group comes. After each group the lanes turn by a byte, and
 * what is left of that group goes to the top, which no later pivot reaches. */
ALWAYS_INLINE bool reduce(struct batch *batch, const struct batch *given, const uint32_t *groups,
                          const struct rows *pivots, uint32_t base) {
    eight_u32 waits, lost = {0}, left = {0}, left_earlier = {0};
    memcpy(&waits, groups, sizeof waits);
    waits -= groups[0];
    *batch = (struct batch){0};
    for (uint32_t group = groups[0]; group < base + RAGGED_GROUPS; group++) {
        eight_u32 enters = WHERE_NEGATIVE((waits - 1) & ~waits);
        waits -= 1;
        batch->low |= given->low & enters;
        batch->high |= given->high & enters;
        batch->value |= given->value & enters;
        reduce_by_group(batch, pivots, group);

        lost |= left_earlier;
        left_earlier = left;
        left = batch->low << 24;
        batch->low = batch->low >> 8 | batch->high << 24;
        batch->high = batch->high >> 8 | left;
    }
    _Static_assert(RAGGED_GROUPS == 2, "the last two turns lose nothing, and are undone");
    eight_u32 low = batch->low;
    batch->low = low << 16 | batch->high >> 16;
    batch->high = batch->high << 16 | low >> 16;
    lost = -(lost >> 24);
    return !simd_top_bits(&lost);
}

/* Clears each equation's first slot from the other seven. Returns false if one has its first slot
 * beyond LEAD_BITS, or none. */
ALWAYS_INLINE bool settle(struct batch *batch) {
    const eight_u32 numbers = {0, 1, 2, 3, 4, 5, 6, 7};
#pragma GCC unroll 8
    for (uint32_t i = 0; i < BATCH; i++) {
        eight_u32 others = WHERE_NEGATIVE(-(numbers ^ i)) & LEAD_BITS;
        eight_u32 low = (eight_u32){0} + batch->low[i];
        eight_u32 picks = batch->low & others & low & -low;
        batch_xor_where(batch, &picks, batch->low[i], batch->high[i], batch->value[i]);
    }
    eight_u32 leadless = (batch->low & LEAD_BITS) - 1;
    return !simd_top_bits(&leadless);
}

/* Returns false, with nothing added, for the few batches that this way does not suit. */
ALWAYS_INLINE bool add_batch(struct matrix *matrix, const struct rows *rows, const uint32_t *groups,
                             size_t first) {
    uint32_t base =
        (uint32_t)max_u64(matrix->end_group, groups[first + BATCH - 1] + RAGGED_GROUPS) -
        RAGGED_GROUPS;
    struct batch given, batch;
    batch_load(&given, rows, first);
    if (!reduce(&batch, &given, groups + first, &matrix->pivots, base) || !settle(&batch))
        return false;

    uint32_t low[BATCH], high[BATCH], value[BATCH], leads = 0;
    memcpy(low, &batch.low, sizeof low);
    memcpy(high, &batch.high, sizeof high);
    memcpy(value, &batch.value, sizeof value);
    __asm__("" : "+m"(low), "+m"(high), "+m"(value)); /* a load is cheaper than extracting a lane */
#pragma GCC unroll 8
    for (size_t i = 0; i < BATCH; i++) {
        set_pivot(&matrix->pivots, base, low[i] | (uint64_t)high[i] << 32, value[i]);
        leads |= low[i] & -low[i];
    }
    reach_slot(matrix, (size_t)base * GROUP_SLOTS + 31 - (size_t)__builtin_clz(leads));
    return true;
}

bool KERNEL(matrix_add)(struct matrix *matrix, const struct rows *rows, const uint32_t *groups,
                        size_t count) {
    for (size_t first = 0; first < count; first += BATCH) {
        if (first + BATCH <= count && add_batch(matrix, rows, groups, first)) continue;
        for (size_t i = first; i < min_u64(first + BATCH, count); i++)
            if (!add_one(matrix, groups[i], row_at(rows, i), rows->value[i])) return false;
    }
    return true;
}

/* One bit of each of the 56 slots after a group, from bit 8 up. */
union window {
    uint64_t whole;
    uint32_t halves[2];
};

/* Writes a group's bytes of one band, and moves that band's windows on to the group before. */
ALWAYS_INLINE void solve_band(const struct batch *batch, unsigned first, unsigned band_bits,
                              union window *windows, uint8_t *out) {
    eight_u32 value = batch->value >> first;
#pragma GCC unroll 8
    for (unsigned bit = 0; bit < band_bits; bit++) {
        eight_u32 sum =
            (batch->low & windows[bit].halves[0]) ^ (batch->high & windows[bit].halves[1]);
        sum ^= sum >> 1;
        sum ^= sum >> 2;
        sum = (sum & 0x11111111) * 0x88888888; /* adds the nibbles' parities up in the top bit */
        sum ^= value << (31 - bit);
        uint32_t solved = simd_top_bits(&sum);
        out[bit] = (uint8_t)solved;
        windows[bit].whole = (windows[bit].whole | solved) << GROUP_SLOTS;
    }
}

void KERNEL(matrix_solve)(const struct matrix *matrix, size_t slots, unsigned bits,
                          uint8_t *bands) {
    const struct rows pivots = matrix->pivots;
    union window windows[MAX_BITS] = {0};
    for (size_t group = slots / GROUP_SLOTS; group--;) {
        /* With the group's other pivots taken out of each, its slots do not depend on each other.
         */
        struct batch batch;
        batch_load(&batch, &pivots, group * GROUP_SLOTS);
        batch.low &= ~(eight_u32){1, 2, 4, 8, 16, 32, 64, 128};
        reduce_by_group(&batch, &pivots, group);

        for (unsigned first = 0; first < bits; first += BAND_BITS)
            solve_band(&batch, first, ribbon_band_bits(bits, first), windows + first,
                       bands + ribbon_group_offset(slots, bits, first, group));
    }
}
