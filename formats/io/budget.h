/* An amount of memory that threads reserve from before they allocate, and release afterwards. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct budget {
    _Atomic uint64_t left;
};

/* Takes nothing unless all of it is there. */
static inline bool budget_reserve(struct budget *budget, uint64_t size) {
    for (uint64_t left = budget->left; left >= size;)
        if (atomic_compare_exchange_weak(&budget->left, &left, left - size)) return true;
    return false;
}

static inline void budget_release(struct budget *budget, uint64_t size) { budget->left += size; }
