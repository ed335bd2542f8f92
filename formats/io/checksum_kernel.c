#include "formats/io/checksum_kernel.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t KERNEL(checksum)(const void *bytes, size_t size) { return XXH3_64bits(bytes, size); }

uint64_t KERNEL(sum_of)(const uint64_t *hashes, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += hashes[i];
    return sum;
}
