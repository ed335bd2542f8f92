/* How many shards a set gets in each layout, and what they will take. */
#pragma once

#include "shard/table.h"

const struct table_solver *table_solver_of(enum layout layout);

/* How a layer of this many keys, strangers included, is cut into shards, and those into frames. */
unsigned sizing_shard_bits(enum layout layout, uint64_t keys);
unsigned sizing_frame_bits(enum layout layout, unsigned shard_bits);

/* The most that shard_build asks for in its first few attempts at a shard of this many keys. */
size_t shard_scratch_size(const struct recipe *recipe, size_t keys);
size_t shard_table_bound(const struct recipe *recipe, size_t keys);

/* Bytes of all the tables of a layer of this many keys, on average. */
uint64_t table_expected_size(const struct recipe *recipe, uint64_t keys);

/* For the smallest ribbons that are exact on `others` listed strangers: the width of the base,
 * which a 1-bit remove layer follows. 0 calls for a 1-bit base alone, with those as its strangers.
 */
unsigned sizing_exact_base_bits(uint64_t members, uint64_t others);
