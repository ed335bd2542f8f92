/* The excluded keys in full, and the members that may share a hash with one of them.
 *
 * A member is dropped if its hash is excluded, and a hash can be forged. So the keys themselves are
 * compared: otherwise whoever can add an excluded key could make any member answer "no". Saved
 * hashes come without their keys, and so are not compared. */
#pragma once

#include "formats/source/source.h"
#include "pipeline/spill/key_log.h"
#include "pipeline/spill/store.h"

/* It starts zeroed. */
struct exclusions {
    bool wanted_in_full; /* also under a rule whose keys cannot share a hash */
    struct key_log keys, suspects;
    struct buffer bloom; /* of the excluded hashes: it picks the suspects */
    uint64_t keys_in_bloom;
};

xorpack_status exclusions_take_excluded(struct exclusions *exclusions, const struct key_rule *rule,
                                        const struct workspace *workspace,
                                        const struct batch *batch, xorpack_error *error);

/* Call it before each source of members. `hashes` are the excluded ones. */
xorpack_status exclusions_expect_members(struct exclusions *exclusions, const struct key_rule *rule,
                                         const struct store *hashes, xorpack_error *error);
xorpack_status exclusions_take_members(struct exclusions *exclusions,
                                       const struct workspace *workspace, const struct batch *batch,
                                       xorpack_error *error);

/* Refuses a member and an excluded key that differ but have one hash. */
xorpack_status exclusions_check(struct exclusions *exclusions, const struct key_rule *rule,
                                struct workspace *workspace, xorpack_error *error);
void exclusions_free(struct exclusions *exclusions);

xorpack_status error_shared_hash(struct text member, struct text excluded, xorpack_error *error);
