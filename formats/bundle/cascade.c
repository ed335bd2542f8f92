#include "formats/bundle/cascade.h"

#include "shard/probe.h"

/* An empty set says "no" to all, where its table of zeros would match some. */
static bool base_is_empty(const struct stack *stack) { return !stack->layers[0].keys.count; }

bool stack_answer(const struct stack *stack, uint64_t hash) {
    bool answer = false, consulted = !base_is_empty(stack);
    for (unsigned i = 0; i < stack->count; i++) {
        enum role role = stack->layers[i].role;
        if (role == ROLE_REMOVE || role == ROLE_ADD) consulted = answer == (role == ROLE_REMOVE);
        consulted = consulted && filter_matches(&stack->filters[i], hash);
        answer ^= consulted;
    }
    return answer;
}

size_t stack_answer_many(const struct stack *stack, const uint64_t *hashes, size_t count,
                         bool *answers) {
    size_t found = 0, asked_count = 0;
    if (base_is_empty(stack)) memset(answers, 0, count);
    else found = filter_probe_many(&stack->filters[0], hashes, count, answers);

    uint64_t asked[STACK_BATCH];
    uint16_t places[STACK_BATCH];
    bool matches[STACK_BATCH];
    for (unsigned layer = 1; layer < stack->count; layer++) {
        enum role role = stack->layers[layer].role;
        if (role != ROLE_NEXT) {
            asked_count = 0;
            for (size_t i = 0; i < count; i++) {
                asked[asked_count] = hashes[i];
                places[asked_count] = (uint16_t)i;
                asked_count += answers[i] == (role == ROLE_REMOVE);
            }
        }
        if (!asked_count) continue;
        size_t matched = filter_probe_many(&stack->filters[layer], asked, asked_count, matches);
        const bool *match = matches; /* few match, so memchr finds them fastest */
        for (size_t kept = 0; kept < matched; kept++, match++) {
            match = rawmemchr(match, true);
            asked[kept] = asked[match - matches];
            places[kept] = places[match - matches];
            answers[places[kept]] = !answers[places[kept]];
            found = answers[places[kept]] ? found + 1 : found - 1;
        }
        asked_count = matched;
    }
    return found;
}
