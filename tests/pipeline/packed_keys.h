/* Numbered keys, packed as libxorpack-build takes them. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct packed {
    char *bytes;
    uint32_t *offsets;
    size_t count;
};

/* "host7.example" and so on, from `first` to before `end`. */
static inline struct packed packed_hosts(unsigned first, unsigned end) {
    struct packed keys = {malloc(24 * (size_t)(end - first) + 1), calloc(end - first + 1, 4),
                          end - first};
    for (unsigned i = 0; i < keys.count; i++)
        keys.offsets[i + 1] = keys.offsets[i] + (uint32_t)sprintf(keys.bytes + keys.offsets[i],
                                                                  "host%u.example", first + i);
    return keys;
}

static inline void packed_free(struct packed keys) {
    free(keys.bytes);
    free(keys.offsets);
}
