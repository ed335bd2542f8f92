/* Set operations on a run of hashes, in place. What is dropped moves behind what is kept, so the
 * whole run can still be checked afterwards. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Bytes of scratch memory for a run of this many hashes; for two runs, their total. */
size_t distinct_scratch_size(size_t count);

/* Keeps the first of equal hashes, and returns how many are left. */
size_t distinct_keep(uint64_t *hashes, size_t count, void *scratch);

/* The count and sum of the distinct hashes that two runs share. */
struct overlap {
    uint64_t count, sum;
};

/* Keeps the first of equal hashes in each run, and drops from `hashes` all that are unwanted. */
struct overlap distinct_subtract(uint64_t *hashes, size_t *count, uint64_t *unwanted,
                                 size_t *unwanted_count, void *scratch);

/* Sorts distinct hashes that share their first `prefix_bits` bits, into another array. */
void distinct_sort(const uint64_t *hashes, size_t count, unsigned prefix_bits, void *scratch,
                   uint64_t *sorted);

/* For qsort and bsearch. */
int compare_hashes(const void *a, const void *b);
