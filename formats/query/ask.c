/* The calls of xorpack.h that take one key. */
#include "formats/keys/canonical.h"
#include "formats/query/answer.h"
#include "formats/query/set.h"

_Static_assert(XORPACK_CANONICAL_ROOM == LONGEST_CANONICAL, "the header tells the truth");

bool set_ask_any_hash(const xorpack *set, uint64_t hash) { return stack_answer(&set->stack, hash); }

static bool set_matches(void *context, uint64_t hash) {
    const xorpack *set = context;
    return set->ask_hash(set, hash);
}

bool set_ask_any_text(const xorpack *set, const void *key, size_t length) {
    uint64_t hash;
    bool answer;
    /* Most files need one probe, and are spared the calls that lead to it. */
    if (!set->stored.index.depths && !set->stored.index.allowed.length)
        return !key_hash(set_rule(set), (struct text){key, length}, &hash) &&
               set->ask_hash(set, hash);
    answer_key(&set->stored.index, (struct text){key, length}, set_matches, (void *)set, &answer);
    return answer;
}

static bool ask_as(const xorpack *set, struct text key) {
    return set->ask_text(set, key.bytes, key.length);
}

bool set_ask_any_number(const xorpack *set, uint64_t number) {
    char room[NUMBER_TEXT_ROOM];
    if (set_rule(set)->type == XORPACK_KEYS_INT)
        return set->ask_hash(set, number_hash(&set->number_hasher, number));
    return ask_as(set, number_as_text(number, false, room));
}

bool xorpack_may_contain(const xorpack *set, const void *key, size_t length) {
    return set->ask_text(set, key, length);
}

bool xorpack_may_contain_u64(const xorpack *set, uint64_t key) { return set->ask_number(set, key); }

bool xorpack_may_contain_i64(const xorpack *set, int64_t key) {
    char room[NUMBER_TEXT_ROOM];
    if (set_rule(set)->type == XORPACK_KEYS_INT) return set->ask_number(set, (uint64_t)key);
    return ask_as(set, number_as_text((uint64_t)key, true, room));
}

bool xorpack_may_contain_digest(const xorpack *set, const void *digest, size_t length) {
    const struct key_rule *rule = set_rule(set);
    char room[DIGEST_TEXT_ROOM];
    if (key_rule_takes_digest(rule, length))
        return set->ask_hash(set, hash_bytes(digest, length, rule->seed));
    return ask_as(set, digest_as_text(rule->type, digest, length, room)) ||
           (digest_may_be_dashed(rule->type, length) && ask_as(set, uuid_as_text(digest, room)));
}

bool xorpack_key_valid(const xorpack *set, const void *key, size_t length) {
    struct key_form form;
    return key_acceptable(set_rule(set),
                          key_understand(set_rule(set), (struct text){key, length}, &form));
}

size_t xorpack_canonical_key(const xorpack *set, const void *key, size_t length, char *out,
                             size_t room, unsigned *level) {
    const struct key_rule *rule = set_rule(set);
    struct cover cover;
    if (level) *level = 0;
    if (!key_type_covers(rule->type))
        return key_canonical(rule, (struct text){key, length}, out, room);
    if (cover_parse(rule, (struct text){key, length}, &cover)) return 0;
    if (cover_level(&cover) == LEVEL_NONE) return 0;
    if (level && cover_is_wide(&cover)) *level = cover_level(&cover);
    return cover_canonical(&cover, out, room);
}

size_t xorpack_covering_key(const xorpack *set, const void *key, size_t length, unsigned level,
                            char *out, size_t room) {
    const struct key_rule *rule = set_rule(set);
    struct cover cover;
    if (!key_type_covers(rule->type) || cover_parse_one(rule, (struct text){key, length}, &cover))
        return 0;
    return cover_widen(&cover, level) ? cover_canonical(&cover, out, room) : 0;
}
