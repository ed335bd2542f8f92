/* All that xorpack asks of OpenMP. */
#pragma once

/* The CPUs that this process may run on, or OMP_NUM_THREADS. */
unsigned threads_available(void);

/* Calls `work` on up to `count` threads, this one among them, and waits for them all. */
void threads_run(unsigned count, void (*work)(void *context, unsigned thread), void *context);
