/* Single queries. They wait on memory, and the fewer instructions one has, the more of them the CPU
 * overlaps. So the common files get code that decides nothing at query time. */
#include "formats/keys/hash.h"
#include "formats/query/set.h"

static bool match_8_bits(const xorpack *set, uint64_t hash) {
    return filter_matches(set->filters, 8, hash);
}

static bool match_any_bits(const xorpack *set, uint64_t hash) {
    return filter_matches(set->filters, set->filters->fingerprinter.bits, hash);
}

__attribute__((flatten)) static bool ask_number_8_bits(const xorpack *set, uint64_t number) {
    return match_8_bits(set, number_hash(set->number_salt, number));
}

static bool ask_number_any_bits(const xorpack *set, uint64_t number) {
    return match_any_bits(set, number_hash(set->number_salt, number));
}

__attribute__((flatten)) static bool ask_text_8_bits(const xorpack *set, const void *key,
                                                     size_t length) {
    if (UNLIKELY(length > SHORT_HASH_BYTES || !is_plain_text((struct text){key, length})))
        return set_ask_any_text(set, key, length);
    return match_8_bits(set, hash_inline(key, length, set_rule(set)->seed));
}

static bool ask_text_any_bits(const xorpack *set, const void *key, size_t length) {
    if (UNLIKELY(!is_plain_text((struct text){key, length})))
        return set_ask_any_text(set, key, length);
    return match_any_bits(set, hash_bytes(key, length, set_rule(set)->seed));
}

void KERNEL(set_choose_askers)(xorpack *set) {
    const struct layer *base = set->stack.layers;
    set->ask_text = set_ask_any_text;
    set->ask_number = set_ask_any_number;
    if (set->stack.count > 1 || !base->keys.count) return;
    if (set_rule(set)->type == XORPACK_KEYS_TEXT)
        set->ask_text = base->bits == 8 ? ask_text_8_bits : ask_text_any_bits;
    if (set_rule(set)->type == XORPACK_KEYS_INT)
        set->ask_number = base->bits == 8 ? ask_number_8_bits : ask_number_any_bits;
}
