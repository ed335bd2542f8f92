/* Set operations on whole stores. A result is added to `into`, or only counted if that is NULL. */
#pragma once

#include "merge/view.h"
#include "pipeline/spill/store.h"

/* Each is of distinct hashes, but for `seen`. */
struct difference {
    struct tally left, right;
    struct tally only_left;
    struct tally seen; /* the left store with its repeats */
};

static inline uint64_t difference_only_right(const struct difference *difference) {
    return difference->right.count - (difference->left.count - difference->only_left.count);
}

/* The anti-join: the distinct hashes of `left`, within a range, that `right` lacks. `right` may be
 * NULL. */
xorpack_status store_subtract(struct store *left, struct store *right, struct hash_range range,
                              struct store *into, struct difference *difference,
                              xorpack_error *error);

/* The distinct hashes to which the view gives that answer. */
xorpack_status store_select(struct store *from, const struct view *view, bool answer,
                            struct store *into, uint64_t *count, xorpack_error *error);

/* A new store like another, for a result. */
xorpack_status store_create_like(struct store **out, const struct store *model,
                                 xorpack_error *error);
