/* Every order of cascades over every layout, against the rule in docs/format.md. */
#include "formats/query/set.h"
#include "shard/probe.h"
#include "tests/support/forge.h"
#include "tests/support/support.h"

#include <stdlib.h>

enum { KEYS = 3000, MOST_CORRECTIONS = 4 };

static bool by_the_format_page(const xorpack *set, uint64_t hash) {
    const struct index *index = &set->stored.index;
    bool maybe = filter_matches(set->filters, hash);
    for (unsigned first = 1; first < index->layer_count; first++) {
        if (index->layers[first].role != (maybe ? ROLE_REMOVE : ROLE_ADD)) continue;
        for (unsigned i = first;
             i < index->layer_count && (i == first || index->layers[i].role == ROLE_NEXT); i++) {
            if (!filter_matches(&set->filters[i], hash)) break;
            maybe = !maybe;
        }
    }
    return maybe;
}

static void assert_answers(struct index shape, uint64_t seed) {
    struct forged file = forge_file(shape, seed);
    xorpack *set;
    uint64_t numbers[KEYS];
    bool answers[KEYS];
    size_t wrong = 0;
    ck_assert_int_eq(xorpack_open_buffer(&set, file.bytes, file.size, NULL, NULL), XORPACK_OK);
    for (size_t i = 0; i < KEYS; i++) numbers[i] = i;
    xorpack_may_contain_many_u64(set, numbers, KEYS, answers);
    for (size_t i = 0; i < KEYS; i++) {
        bool right = by_the_format_page(set, number_hash_seeded(0, i));
        wrong += answers[i] != right || xorpack_may_contain_u64(set, i) != right;
    }
    ck_assert_uint_eq(wrong, 0);
    xorpack_close(set);
    free(file.bytes);
}

/* The digits of `roles` in base 4 are the corrections' roles, up to the first zero. */
START_TEST(single_and_batched_answers_follow_the_cascades) {
    for (unsigned roles = 0; roles < 1 << 2 * MOST_CORRECTIONS; roles++) {
        if (roles % 4 == ROLE_NEXT) continue;
        struct index shape = {
            .kind = FILE_IMAGE,
            .rule.type = XORPACK_KEYS_INT,
            .layer_count = 1,
            .layers = {{ROLE_BASE, _i, .bits = roles % 5 ? 4 : 8, .shard_bits = 1}}};
        for (unsigned rest = roles; rest % 4; rest /= 4)
            shape.layers[shape.layer_count++] =
                (struct layer){.role = rest % 4, .layout = roles % 7 ? LAYOUT_XOR : _i, .bits = 4};
        cpu_path = roles / 3 % cpu_paths();
        assert_answers(shape, roles);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, single_and_batched_answers_follow_the_cascades, 0, LAYOUTS);
}
