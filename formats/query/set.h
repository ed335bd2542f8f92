/* What an open xorpack handle holds. */
#pragma once

#include "formats/bundle/cascade.h"
#include "formats/bundle/stored.h"
#include "formats/keys/hash.h"
#include "shard/xor/screen.h"

/* Stands before the first layer of a cascade that applies to one answer. Where there is none, a
 * copy of another stands in. */
struct opener {
    struct screen screen;
    bool owns_screen;
};

enum { MOST_OPENERS = 2 /* for one answer: a base's removals, and a patch's */ };

struct xorpack {
    /* What a single query needs comes first. */
    bool (*ask_text)(const xorpack *set, const void *key, size_t length);
    bool (*ask_number)(const xorpack *set, uint64_t number);
    bool (*ask_hash)(const xorpack *set, uint64_t hash);
    struct number_hasher number_hasher;
    struct plain_limits plain_limits;
    unsigned opener_count;
    struct opener openers[MOST_OPENERS][2]; /* by the answer so far */
    struct filter filters[MAX_LAYERS];

    struct stack stack;
    struct stored stored;
    void *pages, *mapping; /* tables that we own, or the mapped file */
    unsigned live_slot;
};

static inline const struct key_rule *set_rule(const xorpack *set) {
    return &set->stored.index.rule;
}

/* Copies the caller's options over the defaults. */
xorpack_status options_read(xorpack_options *out, const xorpack_options *given,
                            xorpack_error *error);

/* Takes over the descriptor, or reports errno if it is negative. */
xorpack_status set_open_fd(xorpack **out, int fd, const char *path, const xorpack_options *options,
                           xorpack_error *error);

/* Points the three askers at the leanest code that is right for this file. */
KERNEL_DECLARE(void, set_choose_askers, xorpack *set);
bool set_ask_any_text(const xorpack *set, const void *key, size_t length);
bool set_ask_any_number(const xorpack *set, uint64_t number);
bool set_ask_any_hash(const xorpack *set, uint64_t hash);
