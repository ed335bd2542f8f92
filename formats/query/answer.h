/* From a key to its answer, however the filter's tables are reached. */
#pragma once

#include "formats/bundle/index.h"

/* Whether the filter's layers say "maybe" to a hash. If it can fail, it notes that in its context.
 */
typedef bool hash_matcher(void *context, uint64_t hash);

/* Applies the rule, covering and the allow table. A rejected key answers false. */
enum key_verdict answer_key(const struct index *index, struct text key, hash_matcher *matches,
                            void *context, bool *answer);
