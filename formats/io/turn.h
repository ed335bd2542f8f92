/* Lets threads through one at a time, in the order of their tickets. */
#pragma once

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Starts zeroed, at ticket 0. Only the low 32 bits of a ticket are used. */
struct turn {
    _Atomic uint32_t now, sleepers;
};

/* A short turn is waited out, since waking a thread takes longer than the turn. */
static inline void turn_wait(struct turn *turn, uint64_t ticket, unsigned spins) {
    for (uint32_t now; (now = turn->now) != (uint32_t)ticket;) {
        if (spins && spins--) continue;
        turn->sleepers++;
        syscall(SYS_futex, &turn->now, FUTEX_WAIT_BITSET_PRIVATE, now, NULL, NULL,
                1u << ticket % 32);
        turn->sleepers--;
    }
}

static inline void turn_pass(struct turn *turn) {
    uint32_t next = ++turn->now;
    if (turn->sleepers)
        syscall(SYS_futex, &turn->now, FUTEX_WAKE_BITSET_PRIVATE, INT32_MAX, NULL, NULL,
                1u << next % 32);
}
