#include "formats/io/checksum.h"

#include "formats/io/checksum_kernel.h"

#include <string.h>
#define XXH_INLINE_ALL
#define XXH_NO_INLINE_HINTS 1
#include <xxhash.h>

uint64_t checksum(const void *bytes, size_t size) { return KERNEL_PICK(checksum)(bytes, size); }

struct tally tally_of(const uint64_t *hashes, size_t count) {
    return (struct tally){count, KERNEL_PICK(sum_of)(hashes, count)};
}

struct content_id content_id_of(const void *bytes, size_t size) {
    XXH128_canonical_t canonical;
    struct content_id id;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes, size));
    memcpy(id.bytes, canonical.digest, sizeof id.bytes);
    return id;
}

void hex_encode(char *text, const void *bytes, size_t size) {
    for (const uint8_t *byte = bytes; size--; byte++) {
        *text++ = "0123456789abcdef"[*byte >> 4];
        *text++ = "0123456789abcdef"[*byte & 15];
    }
    *text = 0;
}
