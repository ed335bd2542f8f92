#include "formats/query/answer.h"

#include "formats/bundle/allowed.h"

enum key_verdict answer_key(const struct index *index, struct text key, hash_matcher *matches,
                            void *context, bool *answer) {
    const struct key_rule *rule = &index->rule;
    uint64_t hashes[MAX_PROBES];
    *answer = false;
    if (!key_type_covers(rule->type)) {
        enum key_verdict verdict = key_hash(rule, key, hashes);
        *answer = !verdict && matches(context, hashes[0]);
        return verdict;
    }
    struct cover cover;
    enum key_verdict verdict = cover_parse_one(rule, key, &cover);
    if (verdict) return verdict;
    size_t count = cover_probes(rule, index->depths, &cover, hashes);
    for (size_t i = 0; i < count && !*answer; i++) *answer = matches(context, hashes[i]);
    *answer = *answer && !allowed_holds(rule->type, index->allowed, &cover);
    return KEY_OK;
}
