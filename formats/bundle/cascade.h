/* From layers to an answer. The base says "maybe" or "no". Each cascade after it applies to one of
 * those answers, and flips it if the hash matches an odd number of its layers in a row. */
#pragma once

#include "formats/bundle/index.h"

struct stack {
    const struct layer *layers;
    const struct filter *filters; /* one for each layer */
    unsigned count;
};

enum { STACK_BATCH = 1024 };

bool stack_answer(const struct stack *stack, uint64_t hash);

/* For at most STACK_BATCH hashes. Returns how many answers are true. */
size_t stack_answer_many(const struct stack *stack, const uint64_t *hashes, size_t count,
                         bool *answers);
