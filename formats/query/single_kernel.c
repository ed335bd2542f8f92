/* Single queries. They wait on memory, and the fewer instructions one has, the more of them the CPU
 * overlaps. So the common files get code that decides nothing at query time. */
#include "formats/keys/hash.h"
#include "formats/query/set.h"

/* Out of line, so that the lean callers need to save no registers. */
__attribute__((noinline)) static bool match(const xorpack *set, uint64_t hash) {
    unsigned bits = set->filters->fingerprinter.bits;
    return bits == 8 ? filter_matches(set->filters, 8, false, hash)
                     : filter_matches(set->filters, bits, false, hash);
}

static bool ask_number(const xorpack *set, uint64_t number) {
    return match(set, number_hash(&set->number_hasher, number));
}

__attribute__((noinline)) static bool ask_text(const xorpack *set, const void *key, size_t length) {
    if (UNLIKELY(!is_plain_text((struct text){key, length})))
        return set_ask_any_text(set, key, length);
    return match(set, hash_bytes(key, length, set_rule(set)->seed));
}

/* These two are for files built with the default width, layout and seed. */
static bool ask_number_by_default(const xorpack *set, uint64_t number) {
    return filter_matches(set->filters, 8, true, number_hash(&set->number_hasher, number));
}

__attribute__((flatten)) static bool ask_text_by_default(const xorpack *set, const void *key,
                                                         size_t length) {
    if (UNLIKELY(length - 9 > 64 - 9)) return ask_text(set, key, length);
    if (UNLIKELY(!is_plain_text((struct text){key, length})))
        return set_ask_any_text(set, key, length);
    return filter_matches(set->filters, 8, true, XXH3_64bits(key, length));
}

void KERNEL(set_choose_askers)(xorpack *set) {
    const struct layer *base = set->stack.layers;
    const struct key_rule *rule = set_rule(set);
    set->ask_text = set_ask_any_text;
    set->ask_number = set_ask_any_number;
    if (set->stack.count > 1 || !base->keys.count) return;
    bool usual = base->bits == 8;
    for (uint64_t i = 0; usual && i < layer_shards(base); i++) usual = base->shards[i].starts == 1;
    if (rule->type == XORPACK_KEYS_TEXT)
        set->ask_text = usual && !rule->seed ? ask_text_by_default : ask_text;
    if (rule->type == XORPACK_KEYS_INT)
        set->ask_number = usual ? ask_number_by_default : ask_number;
}
