/* The threads, memory and disk that a run may use. */
#pragma once

#include "formats/io/machine.h"

#include <stdbool.h>
#include <stdint.h>

enum { MIN_MEMORY = 32 << 20 };

struct machine {
    unsigned threads;
    uint64_t memory;
    const char *tmp;
    _Atomic uint64_t held; /* by stores, and by whatever else outlives a step */
};

/* Fills what is still zero with the defaults. */
void machine_settle(struct machine *machine);

/* What is neither held nor needed for the program itself. */
uint64_t machine_free_memory(const struct machine *machine);

/* The most that stores may hold. The rest is for the threads that fill or sweep them. */
uint64_t machine_store_limit(const struct machine *machine);

/* How many threads fit in `memory` if each takes `each`: at least one. */
unsigned machine_workers(const struct machine *machine, uint64_t memory, uint64_t each);

/* What is left for threads while stores are filling. */
uint64_t machine_filling_memory(const struct machine *machine);
