/* Single queries. They wait on memory, and the fewer instructions one has, the more of them the CPU
 * overlaps. So the common files get code that decides nothing at query time. */
#include "formats/query/set.h"
#include "shard/probe.h"

/* The base's answer stands unless the hash enters a cascade, and few do. That answer picks the
 * screen by index, since a branch on it would hold up the next query until memory replied. */
ALWAYS_INLINE bool ask_corrected(const xorpack *set, unsigned cascades, bool base_answer,
                                 uint64_t hash) {
    for (unsigned i = 0; i < cascades; i++)
        if (UNLIKELY(screen_passes(&set->openers[i][base_answer].screen, hash)))
            return set_ask_any_hash(set, hash);
    return base_answer;
}

struct askers {
    bool (*hash)(const xorpack *set, uint64_t hash);
    bool (*number)(const xorpack *set, uint64_t number);
    bool (*corrected_hash)(const xorpack *set, uint64_t hash);
};

#define EACH_SHAPE(X)                                                                              \
    X(SHAPE_XOR_BYTES)                                                                             \
    X(SHAPE_XOR) X(SHAPE_FUSE_BYTES) X(SHAPE_FUSE) X(SHAPE_RIBBON_BYTES) X(SHAPE_RIBBON)

#define DEFINE_ASKERS(shape)                                                                       \
    static bool ask_hash_##shape(const xorpack *set, uint64_t hash) {                              \
        return filter_matches_as(shape, set->filters, hash);                                       \
    }                                                                                              \
    static bool ask_number_##shape(const xorpack *set, uint64_t number) {                          \
        return ask_hash_##shape(set, number_hash(&set->number_hasher, number));                    \
    }                                                                                              \
    static bool ask_corrected_##shape(const xorpack *set, uint64_t hash) {                         \
        return ask_corrected(set, set->opener_count, ask_hash_##shape(set, hash), hash);           \
    }
EACH_SHAPE(DEFINE_ASKERS)

#define LIST_ASKERS(shape) [shape] = {ask_hash_##shape, ask_number_##shape, ask_corrected_##shape},
static const struct askers askers_by_shape[SHAPES] = {EACH_SHAPE(LIST_ASKERS)};

/* These two are for a set of the default width and layout with one patch, as most nodes have. */
__attribute__((flatten)) static bool ask_patched_hash(const xorpack *set, uint64_t hash) {
    return ask_corrected(set, 1, ask_hash_SHAPE_XOR_BYTES(set, hash), hash);
}

static bool ask_patched_number(const xorpack *set, uint64_t number) {
    uint64_t hash = number_hash(&set->number_hasher, number);
    return ask_corrected(set, 1, filter_matches_as(SHAPE_XOR_BYTES, set->filters, hash), hash);
}

static bool ask_number(const xorpack *set, uint64_t number) {
    return set->ask_hash(set, number_hash(&set->number_hasher, number));
}

/* Out of line, so that its lean callers need to save no registers. */
__attribute__((noinline)) static bool ask_text(const xorpack *set, const void *key, size_t length) {
    if (UNLIKELY(!is_plain(&set->plain_limits, (struct text){key, length})))
        return set_ask_any_text(set, key, length);
    return set->ask_hash(set, hash_bytes(key, length, set_rule(set)->seed));
}

/* Plain under text and exact, by a test that needs no table. */
ALWAYS_INLINE bool is_short_with_printable_ends(const signed char *bytes, size_t length) {
    return length < SHORTEST_DIGEST_TEXT && bytes[0] > ' ' && bytes[length - 1] > ' ';
}

/* Of the lengths for which XXH3 has little code. */
ALWAYS_INLINE bool is_usual_text(const xorpack *set, const void *key, size_t length) {
    return !(UNLIKELY(length < 9 || !is_short_with_printable_ends(key, length)) &&
             (length < 9 || length > 64 ||
              !is_plain_by_edges(&set->plain_limits, (struct text){key, length})));
}

/* For files built with the default seed. */
__attribute__((flatten)) static bool ask_unseeded_text(const xorpack *set, const void *key,
                                                       size_t length) {
    if (!is_usual_text(set, key, length)) return ask_text(set, key, length);
    return set->ask_hash(set, XXH3_64bits(key, length));
}

/* For those with the default width and layout too. */
__attribute__((flatten)) static bool ask_text_by_default(const xorpack *set, const void *key,
                                                         size_t length) {
    if (!is_usual_text(set, key, length)) return ask_text(set, key, length);
    return filter_matches_as(SHAPE_XOR_BYTES, set->filters, XXH3_64bits(key, length));
}

/* Returns false unless ask_corrected has code for all the cascades. */
static bool find_openers(xorpack *set) {
    unsigned counts[2] = {0};
    for (unsigned i = 1; i < set->stack.count; i++) {
        enum role role = set->stack.layers[i].role;
        const struct filter *filter = &set->filters[i];
        if (role == ROLE_NEXT) continue;
        bool answer = role == ROLE_REMOVE;
        unsigned number = counts[answer]++;
        if (number == MOST_OPENERS ||
            (filter->shape != SHAPE_XOR && filter->shape != SHAPE_XOR_BYTES))
            return false;
        struct opener *opener = &set->openers[number][answer];
        opener->owns_screen = screen_create(&opener->screen, filter);
        if (!opener->owns_screen) return false;
        if (number >= counts[!answer])
            set->openers[number][!answer] = (struct opener){opener->screen, false};
    }
    set->opener_count = (unsigned)max_u64(counts[false], counts[true]);
    return true;
}

void KERNEL(set_choose_askers)(xorpack *set) {
    const struct askers *askers = &askers_by_shape[set->filters->shape];
    const struct key_rule *rule = set_rule(set);
    bool lean = set->stack.layers->keys.count && find_openers(set);
    bool plain = lean && !set->opener_count;
    bool patched = lean && set->opener_count == 1 && set->filters->shape == SHAPE_XOR_BYTES;
    set->ask_hash = plain     ? askers->hash
                    : patched ? ask_patched_hash
                    : lean    ? askers->corrected_hash
                              : set_ask_any_hash;

    set->ask_number = set_ask_any_number;
    if (rule->type == XORPACK_KEYS_INT)
        set->ask_number = plain ? askers->number : patched ? ask_patched_number : ask_number;

    set->ask_text = set_ask_any_text;
    if (!key_type_is_text(rule->type)) return;
    if (rule->seed || rule->type == XORPACK_KEYS_NOCASE) set->ask_text = ask_text;
    else if (plain && set->filters->shape == SHAPE_XOR_BYTES) set->ask_text = ask_text_by_default;
    else set->ask_text = ask_unseeded_text;
}
