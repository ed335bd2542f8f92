/* Set operations on whole stores. */
#pragma once

#include "formats/keys/rule.h"
#include "merge/view.h"
#include "pipeline/sweep.h"

/* The distinct hashes of `from`, narrowed by whichever of the next two is given. */
struct sieve {
    struct store *from;
    struct store *except;
    const struct view *view; /* only those to which it gives `answer` */
    bool answer;
    const struct range *range; /* NULL for every hash */
    struct store *into;        /* they are added here, unless it is NULL */
};

struct sieved {
    struct tally kept;
    struct tally from, except; /* their distinct hashes, if there is no view */
    struct tally seen;         /* `from` with its duplicates */
};

struct sieved sieve_run(struct sieve sieve);

/* The same into a new store. */
struct store *sieve_to_store(struct sieve sieve, struct sieved *sieved);

/* About how many distinct hashes there are, and exactly if they are few. It depends on the set
 * alone. */
uint64_t store_estimate(const struct store *store);

/* Writes a file of saved hashes, which the caller commits. */
void store_save(struct store *store, const struct key_rule *rule, struct output *output);
