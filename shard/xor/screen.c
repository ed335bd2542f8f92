#include "shard/xor/screen.h"

#include <stdlib.h>

bool screen_create(struct screen *screen, const struct filter *filter) {
    const unsigned bits = filter->fingerprinter.bits;
    const struct shard *last = filter_shard(filter, UINT64_MAX);
    const uint64_t slots = last->offset + xor_slots(last);
    uint8_t *table = malloc(slots);
    for (uint64_t i = 0; table && i < slots; i++)
        table[i] = (uint8_t)(packed_from(filter->table, i * bits) << (64 - bits) >> 56);
    *screen = (struct screen){*filter, (uint8_t)(UINT64_MAX << (64 - bits) >> 56)};
    screen->filter.table = table;
    return table;
}

void screen_free(struct screen *screen) { free((void *)screen->filter.table); }
