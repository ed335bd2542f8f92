/* What the vector steps of all paths share. */
#pragma once

#include "shard/bytes.h"
#include "shard/cpu/cpu.h"

enum { LANES = 16 };

/* For what a compiler does well when told the lanes. Use only arithmetic and shifts on these: where
 * registers are narrower, those are split in two, but a comparison is done lane by lane. */
typedef uint32_t eight_u32 __attribute__((vector_size(32)));
typedef int32_t eight_i32 __attribute__((vector_size(32)));

/* For each mask of eight lanes, byte i is the lane that lane i takes its value from. */
enum { NO_LANE = 32 };
extern const uint64_t compress_lanes[256] __attribute__((visibility("hidden")));
extern const uint64_t expand_lanes[256] __attribute__((visibility("hidden")));
