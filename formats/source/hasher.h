/* From keys as users write them to batches at a sink. Each cursor has a hasher of its own. */
#pragma once

#include "formats/source/complaint.h"
#include "formats/source/idn.h"
#include "formats/source/source.h"

struct key_array {
    size_t count;
    const char *const *keys;
    const size_t *lengths;
    const char *const *rows, *const *row_ends; /* NULL where keys have no records */
};

/* One key, wildcard or range. */
struct entry {
    struct text key;
    bool with_subdomains; /* as if it began with "*." */
    const char *row, *row_end;
};

struct hasher {
    struct sink sink;
    bool questions;
    /* The first key sets the digest length of `rule`, unless the owner has. */
    struct source_totals totals;
    /* Unless NULL, this gets each key of an array that the rule does not take as it is written. It
     * may call hasher_put. */
    xorpack_status (*reinterpret)(void *context, struct entry entry, xorpack_error *error);
    void *context;

    /* The batch that is being gathered: */
    size_t count, hash_count, spelled_size;
    uint64_t hashes[BATCH_KEYS];
    const char *keys[BATCH_KEYS], *rows[BATCH_KEYS], *row_ends[BATCH_KEYS];
    size_t lengths[BATCH_KEYS];
    char spelled[32 << 10]; /* keys that had to be written anew */
};

void hasher_init(struct hasher *hasher, const struct read_options *options, struct sink sink);

/* These take any number of keys, and have delivered them all when they return. Blank keys are
 * counted as empty. A key that the rule rejects ends the call with its complaint, and *rejected is
 * its index; in all other cases that is SIZE_MAX. */
xorpack_status hasher_add(struct hasher *hasher, struct key_array array, size_t *rejected,
                          xorpack_error *error);
xorpack_status hasher_add_numbers(struct hasher *hasher, const uint64_t *numbers, size_t count,
                                  bool is_signed, size_t *rejected, xorpack_error *error);

/* Saved hashes, each of which counts as a key. */
xorpack_status hasher_add_hashes(struct hasher *hasher, const uint64_t *hashes, size_t count,
                                 xorpack_error *error);

/* Adds the entry to the batch unless the rule rejects it. Only the sink can make this fail. */
xorpack_status hasher_put(struct hasher *hasher, struct entry entry, enum key_verdict *verdict,
                          xorpack_error *error);

/* Moves the hasher's counts to `totals`, which also gets its first key and digest length if it has
 * none. */
void hasher_collect(struct hasher *hasher, struct source_totals *totals);
