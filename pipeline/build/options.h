/* A build's options, checked and with their defaults filled in. */
#pragma once

#include "formats/io/files.h"
#include "formats/keys/rule.h"
#include "pipeline/build/xorpack_build.h"
#include "shard/table.h"

struct build_options {
    struct key_rule rule;
    struct recipe recipe;
    /* Either of these decides the width, once the keys are counted: */
    double wanted_rate; /* 0 for none */
    bool smallest;      /* the smallest file that is exact on the universe */

    struct path output, save_hashes; /* empty for none */
    struct path spill_directory;
    bool force, allow_empty;
    unsigned partition_bits;
    xorpack_progress_callback *progress;
    void *progress_context;
};

/* `output` may be NULL. */
xorpack_status options_settle(struct build_options *options, const xorpack_build_options *given,
                              const char *output, xorpack_error *error);

/* The cap under which any set of ordinary keys builds. */
uint64_t layout_least_memory(enum layout layout);

/* Files that show the seed are private unless it is the default. */
static inline mode_t mode_for_seed(const struct key_rule *rule) { return rule->seed ? 0600 : 0666; }

/* The fewest bits that meet the wanted rate, for so many keys and probes a query. If none do, it
 * gives the most and an error. */
xorpack_status options_bits_for_rate(const struct build_options *options, uint64_t keys,
                                     unsigned probes, unsigned *bits, xorpack_error *error);
