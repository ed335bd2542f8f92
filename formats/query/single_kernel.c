/* Single queries. They wait on memory, and the fewer instructions one has, the more of them the CPU
 * overlaps. So the common files get code that decides nothing at query time. */
#include "formats/query/set.h"

/* This and ask_text are out of line, so that their lean callers need to save no registers. */
__attribute__((noinline)) static bool ask_hash(const xorpack *set, uint64_t hash) {
    unsigned bits = set->filters->fingerprinter.bits;
    return bits == 8 ? filter_matches(set->filters, 8, false, hash)
                     : filter_matches(set->filters, bits, false, hash);
}

static bool ask_number(const xorpack *set, uint64_t number) {
    return ask_hash(set, number_hash(&set->number_hasher, number));
}

__attribute__((noinline)) static bool ask_text(const xorpack *set, const void *key, size_t length) {
    if (UNLIKELY(!is_plain(&set->plain_limits, (struct text){key, length})))
        return set_ask_any_text(set, key, length);
    return ask_hash(set, hash_bytes(key, length, set_rule(set)->seed));
}

/* Plain under text and exact, by a test that needs no table. */
ALWAYS_INLINE bool is_short_with_printable_ends(const signed char *bytes, size_t length) {
    return length < SHORTEST_DIGEST_TEXT && bytes[0] > ' ' && bytes[length - 1] > ' ';
}

/* These two are for files built with the default width, layout and seed. */
static bool ask_number_by_default(const xorpack *set, uint64_t number) {
    return filter_matches(set->filters, 8, true, number_hash(&set->number_hasher, number));
}

__attribute__((flatten)) static bool ask_text_by_default(const xorpack *set, const void *key,
                                                         size_t length) {
    if (UNLIKELY(length < 9 || !is_short_with_printable_ends(key, length)) &&
        (length < 9 || length > 64 ||
         !is_plain_by_edges(&set->plain_limits, (struct text){key, length})))
        return ask_text(set, key, length);
    return filter_matches(set->filters, 8, true, XXH3_64bits(key, length));
}

void KERNEL(set_choose_askers)(xorpack *set) {
    const struct layer *base = set->stack.layers;
    const struct key_rule *rule = set_rule(set);
    set->ask_hash = set_ask_any_hash;
    set->ask_text = set_ask_any_text;
    set->ask_number = set_ask_any_number;
    if (set->stack.count > 1 || !base->keys.count) return;
    bool usual = base->bits == 8;
    for (uint64_t i = 0; usual && i < layer_shards(base); i++) usual = base->shards[i].starts == 1;
    set->ask_hash = ask_hash;
    if (key_type_is_text(rule->type))
        set->ask_text = usual && !rule->seed && rule->type != XORPACK_KEYS_NOCASE
                            ? ask_text_by_default
                            : ask_text;
    if (rule->type == XORPACK_KEYS_INT)
        set->ask_number = usual ? ask_number_by_default : ask_number;
}
