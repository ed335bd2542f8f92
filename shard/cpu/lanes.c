#include "shard/cpu/lanes.h"

#define IS_SET(mask, lane) ((mask) >> (lane)&1)
#define RANK(mask, lane) __builtin_popcount((mask) & ((1 << (lane)) - 1))
#define COMPRESS(mask, lane) ((uint64_t)(IS_SET(mask, lane) * (lane)) << 8 * RANK(mask, lane))
#define EXPAND(mask, lane)                                                                         \
    ((uint64_t)(IS_SET(mask, lane) ? RANK(mask, lane) : NO_LANE) << 8 * (lane))

#define ONE(f, m) (f(m, 0) | f(m, 1) | f(m, 2) | f(m, 3) | f(m, 4) | f(m, 5) | f(m, 6) | f(m, 7))
#define FOUR(f, m) ONE(f, m), ONE(f, (m) + 1), ONE(f, (m) + 2), ONE(f, (m) + 3)
#define SIXTEEN(f, m) FOUR(f, m), FOUR(f, (m) + 4), FOUR(f, (m) + 8), FOUR(f, (m) + 12)
#define QUARTER(f, m)                                                                              \
    SIXTEEN(f, m), SIXTEEN(f, (m) + 16), SIXTEEN(f, (m) + 32), SIXTEEN(f, (m) + 48)
#define ALL(f) QUARTER(f, 0), QUARTER(f, 64), QUARTER(f, 128), QUARTER(f, 192)

const uint64_t compress_lanes[256] = {ALL(COMPRESS)};
const uint64_t expand_lanes[256] = {ALL(EXPAND)};
