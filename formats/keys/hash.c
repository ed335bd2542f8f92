#include "formats/keys/hash.h"

uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, length, seed);
}

__attribute__((flatten)) uint64_t hash_address(ip_address address, uint64_t seed) {
    uint8_t bytes[ADDRESS_BYTES];
    address_store(bytes, address);
    return XXH3_64bits_withSeed(bytes, sizeof bytes, seed);
}
