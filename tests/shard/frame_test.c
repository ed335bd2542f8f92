/* Splitting and joining the frames of sparse tables, on every path, against a plain model. */
#include "formats/bundle/frame.h"
#include "tests/support/support.h"

#include <stdlib.h>

enum {
    BLOCK_SLOTS = 4096,
    MOST_SLOTS = 2 * BLOCK_SLOTS + 808,
    ROOM = 4 * MOST_SLOTS + 2 * PACKING_SLACK
};

static void put_bits(uint8_t *bytes, size_t at, uint32_t value, unsigned bits) {
    for (unsigned i = 0; i < bits; i++, at++) bytes[at / 8] |= (value >> i & 1) << at % 8;
}

/* With `zeros` in 8 slots zero, so that every mask of lanes comes up. */
static void assert_frame(unsigned bits, size_t slots, unsigned zeros, uint64_t *state) {
    uint8_t *memory = calloc(6, ROOM), *table = memory, *bitmap = table + ROOM,
            *values = bitmap + ROOM;
    uint8_t *split_bitmap = values + ROOM, *split_values = split_bitmap + ROOM,
            *joined = split_values + ROOM;
    size_t used = 0;
    for (size_t slot = 0; slot < slots; slot++) {
        uint32_t value = random_below(state, 8) < zeros ? 0 : low_bits(random_next(state), bits);
        if (slot % BLOCK_SLOTS == 0) used = round_up(used, 8);
        put_bits(table, slot * bits, value, bits);
        put_bits(bitmap, slot, value != 0, 1);
        put_bits(values, used, value, bits);
        used += value ? bits : 0;
    }
    size_t size = divide_up(used, 8);
    ck_assert_uint_eq(KERNEL_PICK(slots_split)(table, slots, bits, split_bitmap, split_values),
                      size);
    ck_assert(!memcmp(split_bitmap, bitmap, slots / 8) && !memcmp(split_values, values, size));
    ck_assert(KERNEL_PICK(slots_join)(bitmap, values, size, slots, bits, joined));
    ck_assert(!memcmp(joined, table, slots / 8 * bits));
    free(memory);
}

START_TEST(frames_split_and_join_as_the_format_says) {
    uint64_t state = 1;
    cpu_path = _i;
    for (unsigned bits = MIN_BITS; bits <= MAX_BITS; bits++)
        for (unsigned zeros = 0; zeros <= 8; zeros += 2) {
            assert_frame(bits, 24, zeros, &state);
            assert_frame(bits, MOST_SLOTS, zeros, &state);
        }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, frames_split_and_join_as_the_format_says, 0, cpu_paths());
}
