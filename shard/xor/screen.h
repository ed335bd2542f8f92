/* A quick test that nearly all strangers to a small xor filter fail, and that none of its keys
 * does. It is a copy of the top eight bits of each slot, so a probe needs no arithmetic on bits. */
#pragma once

#include "shard/xor/probe.h"

struct screen {
    struct filter filter; /* over a table of our own */
    uint8_t mask;         /* the bits that the original has */
};

/* For a filter of the shape SHAPE_XOR or SHAPE_XOR_BYTES. False if memory ran out. */
bool screen_create(struct screen *screen, const struct filter *filter);
void screen_free(struct screen *screen);

ALWAYS_INLINE bool screen_passes(const struct screen *screen, uint64_t hash) {
    return !(xor_byte_difference(&screen->filter, true, hash) & screen->mask);
}
