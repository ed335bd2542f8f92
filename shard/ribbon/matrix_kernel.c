/* Elimination and back-substitution, eight equations at a time.
 *
 * Pivots run about 30 slots ahead of starts, so a new equation meets that many. Eight neighbours
 * meet nearly the same ones, and go through them together, in vector lanes and with no branch.
 */
#include "shard/ribbon/matrix.h"

#include "shard/cpu/simd.h"

enum { BATCH = 8 };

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

/* For lanes whose bits count from `group`: clears each slot of that group that has a pivot. */
ALWAYS_INLINE void reduce_by_group(struct batch *batch, const struct rows *pivots, size_t group) {
#pragma GCC unroll 8
    for (unsigned i = 0; i < GROUP_SLOTS; i++) {
        size_t slot = group * GROUP_SLOTS + i;
        eight_u32 picks = WHERE_NEGATIVE(batch->low << (31 - i));
        batch->low ^= picks & pivots->low[slot];
        batch->high ^= picks & pivots->high[slot];
        batch->value ^= picks & pivots->value[slot];
    }
}

/* `row` counts from `group`, and its first slot has no pivot yet. Returns the pivot's group. */
ALWAYS_INLINE uint32_t set_pivot(const struct rows *pivots, uint32_t group, uint64_t row,
                                 uint32_t value) {
    unsigned lead = (unsigned)__builtin_ctzll(row);
    size_t slot = (size_t)group * GROUP_SLOTS + lead;
    row >>= lead / GROUP_SLOTS * GROUP_SLOTS;
    pivots->low[slot] = (uint32_t)row;
    pivots->high[slot] = (uint32_t)(row >> 32);
    pivots->value[slot] = value;
    return (uint32_t)(slot / GROUP_SLOTS);
}

/* The plain way, for the few equations that do not suit a batch. */
static bool add_one(struct matrix *matrix, uint32_t group, uint64_t row, uint32_t value) {
    while (row) {
        unsigned lead = (unsigned)__builtin_ctzll(row);
        size_t slot = (size_t)group * GROUP_SLOTS + lead;
        if (!matrix->pivots.low[slot]) {
            uint32_t end_group = set_pivot(&matrix->pivots, group, row, value) + 1;
            matrix->end_group = (uint32_t)max_u64(matrix->end_group, end_group);
            return true;
        }
        row ^= row_at(&matrix->pivots, slot) << lead / GROUP_SLOTS * GROUP_SLOTS;
        value ^= matrix->pivots.value[slot];
    }
    return false;
}

/* Eight equations that count from one group, and pick no slot that has a pivot. */
struct reduced {
    uint64_t rows[BATCH];
    uint32_t values[BATCH];
};

/* Takes eight equations through all the pivots, so that they count from the last one's group.
 * Returns false if one still picks a slot before that, as happens where pivots are barely ahead.
 *
 * A lane is zero until its equation's group comes. After each group the lanes turn by a byte, and
 * what is left of that group goes to the top, which no later pivot reaches. */
ALWAYS_INLINE bool reduce(const struct matrix *matrix, const struct batch *given,
                          const uint32_t *groups, struct reduced *reduced) {
    const uint32_t last = groups[BATCH - 1], end = (uint32_t)max_u64(matrix->end_group, last + 1);
    struct batch batch = {0};
    eight_u32 due, left_before = {0};
    memcpy(&due, groups, sizeof due);
    for (uint32_t group = groups[0]; group < end; group++) {
        eight_u32 enters = WHERE_NEGATIVE((due ^ group) - 1);
        batch.low |= given->low & enters;
        batch.high |= given->high & enters;
        batch.value |= given->value & enters;
        reduce_by_group(&batch, &matrix->pivots, group);

        eight_u32 left = batch.low << 24;
        left_before |= left & -(uint32_t)(group < last);
        batch.low = batch.low >> 8 | batch.high << 24;
        batch.high = batch.high >> 8 | left;
    }
    left_before = -(left_before >> 24);
    if (simd_top_bits(&left_before)) return false;

    unsigned turned = (end - last) * GROUP_SLOTS % 64;
    uint32_t low[BATCH], high[BATCH];
    memcpy(low, &batch.low, sizeof low);
    memcpy(high, &batch.high, sizeof high);
    memcpy(reduced->values, &batch.value, sizeof reduced->values);
    for (unsigned i = 0; i < BATCH; i++) {
        uint64_t row = low[i] | (uint64_t)high[i] << 32;
        reduced->rows[i] = row << turned | row >> (-turned % 64);
    }
    return true;
}

/* Makes a pivot of each equation in turn, and clears its slot from those after it. Each step waits
 * for the one before, and scalar code has the shorter wait. */
ALWAYS_INLINE bool settle(struct matrix *matrix, uint32_t group, struct reduced *reduced) {
    uint64_t *rows = reduced->rows, leads = 0;
    uint32_t *values = reduced->values;
#pragma GCC unroll 8
    for (unsigned i = 0; i < BATCH; i++) {
        if (UNLIKELY(!rows[i])) return false;
        unsigned to_top = 63 - (unsigned)__builtin_ctzll(rows[i]);
        leads |= rows[i] & -rows[i];
        set_pivot(&matrix->pivots, group, rows[i], values[i]);
#pragma GCC unroll 8
        for (unsigned j = i + 1; j < BATCH; j++) {
            uint64_t picks = (uint64_t)((int64_t)(rows[j] << to_top) >> 63);
            rows[j] ^= picks & rows[i];
            values[j] ^= (uint32_t)picks & values[i];
        }
    }
    uint32_t end_group = group + (63 - (unsigned)__builtin_clzll(leads)) / GROUP_SLOTS + 1;
    matrix->end_group = (uint32_t)max_u64(matrix->end_group, end_group);
    return true;
}

bool KERNEL(matrix_add)(struct matrix *matrix, const struct rows *rows, const uint32_t *groups,
                        size_t count) {
    for (size_t i = 0; i < count;) {
        struct batch batch;
        struct reduced reduced;
        batch_load(&batch, rows, i);
        if (i + BATCH <= count && reduce(matrix, &batch, groups + i, &reduced)) {
            if (!settle(matrix, groups[i + BATCH - 1], &reduced)) return false;
            i += BATCH;
            continue;
        }
        for (size_t end = min_u64(i + BATCH, count); i < end; i++)
            if (!add_one(matrix, groups[i], row_at(rows, i), rows->value[i])) return false;
    }
    return true;
}

/* One bit of each of a group's slots, given that bit of the 56 slots after them in `known`. */
ALWAYS_INLINE uint8_t solve_bit(const struct batch *batch, unsigned bit, const uint32_t known[2]) {
    eight_u32 sum = (batch->low & known[0]) ^ (batch->high & known[1]);
    sum ^= sum >> 1;
    sum ^= sum >> 2;
    sum = (sum & 0x11111111) * 0x88888888; /* adds the nibbles' parities up in the top bit */
    sum ^= batch->value << (31 - bit);
    return (uint8_t)simd_top_bits(&sum);
}

void KERNEL(matrix_solve)(const struct matrix *matrix, size_t slots, unsigned bits,
                          uint8_t *restrict bands) {
    const struct rows pivots = matrix->pivots;
    uint64_t known[MAX_BITS] = {0}; /* for each bit, 64 slots from the group in hand */
    for (size_t group = slots / GROUP_SLOTS; group--;) {
        /* With the group's other pivots taken out of each, its slots do not depend on each other.
         */
        struct batch batch;
        batch_load(&batch, &pivots, group * GROUP_SLOTS);
        batch.low &= ~(eight_u32){1, 2, 4, 8, 16, 32, 64, 128};
        reduce_by_group(&batch, &pivots, group);

        for (unsigned first = 0; first < bits; first += BAND_BITS) {
            uint8_t *out = bands + ribbon_group_offset(slots, bits, first, group);
            for (unsigned bit = first; bit < first + ribbon_band_bits(bits, first); bit++) {
                uint32_t halves[2];
                memcpy(halves, &known[bit], sizeof halves);
                uint8_t solved = solve_bit(&batch, bit, halves);
                known[bit] = (known[bit] | solved) << GROUP_SLOTS;
                *out++ = solved;
            }
        }
    }
}
