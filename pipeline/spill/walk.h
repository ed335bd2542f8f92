/* Walks a store, or two that are partitioned alike, in the order of their hashes, on as many
 * threads as memory allows.
 *
 * The visitor sees *groups*: the hashes that share `group_bits` first bits, few enough to work on
 * at once. A shard is a group. Each thread takes a *morsel* of neighbouring groups at a time.
 * Building shards, subtracting sets, probing and sorting are all walks.
 */
#pragma once

#include "pipeline/spill/visitor.h"

/* XORPACK_ERROR_UNBUILDABLE means that a group has too many distinct hashes for the memory, as only
 * chosen keys make it. A walk over all of a store also checks that none of its hashes was lost. */
xorpack_status walk_run(struct walk *walk, xorpack_error *error);

/* The bits for groups that suit set operations on this many hashes, and the scratch that those
 * take. */
unsigned walk_group_bits(uint64_t count);
enum { SET_SCRATCH_MEMORY = 1 << 20 };

/* How many hashes the store would have if it were as dense over every hash. */
uint64_t walk_density(const struct store *store);

/* What a thread takes for morsels of `groups` groups that hold `mean` hashes each. */
uint64_t walk_worker_memory(struct visitor_memory memory, uint64_t groups, uint64_t mean);
