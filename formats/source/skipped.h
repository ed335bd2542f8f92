/* The lines that gave no key: how many of each kind, and the first ones, for the summary. */
#pragma once

#include "formats/source/listing.h"
#include "formats/source/source.h"
#include "formats/source/text/split.h"

struct place {
    uint64_t file, line;
    const char *name;
};

struct example {
    uint64_t file, line;
    char text[150]; /* empty if there is none yet */
};

enum { BAD_EXAMPLES = 3 };

/* Starts zeroed. */
struct skipped {
    uint64_t counts[OMISSIONS], bad;
    struct example first[OMISSIONS], first_bad[BAD_EXAMPLES];
};

/* `row` is the first of the `count`, and stands at `place`. */
void skipped_add(struct skipped *skipped, enum omission why, uint64_t count, struct place place,
                 struct text row);
void skipped_add_bad(struct skipped *skipped, uint64_t count, struct place place, struct text row);

void skipped_merge(struct skipped *skipped, const struct skipped *more);

/* Fills in `skipped`, `bad` and `notes`. */
void skipped_report(const struct skipped *skipped, const struct listing *listing,
                    struct source_totals *totals);
