/* Step 3: small layers after the base that make it right on every hash that is known.
 *
 * A *cascade* flips the answer for some hashes. Its first layer holds those, its second the known
 * hashes of the other kind that matched the first by chance, and so on until none is left. A layer
 * is asked only about hashes that matched the one before it, which is what makes the cascade end.
 */
#pragma once

#include "pipeline/build/state.h"

/* What a file must answer. The two stores have no hash in common. */
struct promises {
    struct store *maybe, *no;
    uint64_t maybe_count; /* distinct */
};

/* Adds the cascades that the bundle needs, and checks the promises. For a patch, `patched` is the
 * file whose layers come first; otherwise it is NULL. */
xorpack_status corrections_write(xorpack_builder *builder, const struct stored *patched,
                                 const struct promises *promises, xorpack_error *error);

/* Asks what was written about every hash. */
xorpack_status promises_check(xorpack_builder *builder, const struct stored *patched,
                              const struct promises *promises, xorpack_error *error);
