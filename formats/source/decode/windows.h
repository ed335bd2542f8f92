/* The memory that all decompression windows share. A thread waits until there is enough. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct windows {
    pthread_mutex_t lock;
    pthread_cond_t released;
    uint64_t capacity, used;
    uint64_t wanted; /* the largest request that could never be met */
};

void windows_init(struct windows *windows, uint64_t capacity);

/* False at once if the size is over the capacity. The caller must hold no other reservation, or two
 * threads could wait for each other. */
bool windows_reserve(struct windows *windows, uint64_t size);
void windows_release(struct windows *windows, uint64_t size);
