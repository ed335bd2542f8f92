/* Whole reads and large allocations. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define READ_NEXT UINT64_MAX

/* Reads at an offset, or READ_NEXT, until `size` bytes or the end. Returns how many, or -1. */
ssize_t read_fully(int fd, void *into, size_t size, uint64_t offset);

int open_to_read(const char *path, int more_flags);

/* Zeroed memory straight from the kernel, on huge pages if it is large. NULL on failure. */
void *pages_allocate(size_t size);
void pages_free(void *pages, size_t size);

/* What pages_allocate really takes for that size. */
size_t pages_size(size_t size);
