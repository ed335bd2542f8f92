/* The threads, memory and disk that one run may use.
 *
 * There is one budget, and whatever takes memory in bulk reserves it there first:
 *
 *     | program | working share: readers, or a walk's threads | store share: hashes |  = the cap
 *
 * Stores grow until their share is full, and then spill. Anything else may take all that is left,
 * and have stores evicted to get it. A step that still lacks room returns XORPACK_ERROR_LIMIT.
 */
#pragma once

#include "formats/io/buffer.h"
#include "formats/io/parallel.h"

enum { MIN_MEMORY = 32 << 20, PROGRAM_MEMORY = 13 << 20 /* code, libraries and small things */ };

struct workspace {
    unsigned threads;
    uint64_t cap;
    const char *directory; /* for spill files */
    struct monitor monitor;
    struct budget budget;
    _Atomic uint64_t stored; /* the part of the budget that stores hold */
    struct store *stores;    /* all of them, so that any can be evicted */
    /* What was refused, to advise a cap: */
    uint64_t shortfall, window_wanted;
};

/* Threads or a cap of 0 get what the machine allows. */
void workspace_init(struct workspace *workspace, unsigned threads, uint64_t cap,
                    const char *directory);

uint64_t workspace_working_share(const struct workspace *workspace);
uint64_t workspace_store_share(const struct workspace *workspace);

/* The part of the working share for decompression windows. It depends on the cap alone, so that a
 * file that can be read on two threads can be read on any number. */
uint64_t workspace_window_share(const struct workspace *workspace);

/* How many threads fit in `memory` if each takes `each`: at least one. */
unsigned workspace_threads_within(const struct workspace *workspace, uint64_t memory,
                                  uint64_t each);

/* After XORPACK_ERROR_LIMIT: a cap that has room for all that is held, for the reservation that was
 * refused, and for steps that need a cap of `least` by themselves. */
uint64_t workspace_advised_cap(const struct workspace *workspace, uint64_t least);
