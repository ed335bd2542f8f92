/* Cascades of small layers that make a filter right on every key that is known. */
#pragma once

#include "merge/writer.h"
#include "pipeline/report.h"
#include "pipeline/sieve.h"

/* What a file must answer. The two stores have no hash in common. */
struct promises {
    struct store *maybe, *no;
    uint64_t maybe_count; /* distinct */
};

/* Adds the layers that `writer` needs, after those of `base` unless that is NULL, and then checks
 * every promise against what was written. */
void corrections_write(struct writer *writer, const struct stored *base,
                       const struct promises *promises, struct report *report);
