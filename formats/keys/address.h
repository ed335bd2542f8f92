/* IP addresses, as numbers in one 128-bit space. IPv4 is its mapped block, ::ffff:0:0/96. */
#pragma once

#include "formats/keys/key.h"

typedef unsigned __int128 ip_address;

enum { ADDRESS_BITS = 128, ADDRESS_BYTES = 16, IPV4_BITS = 32, IPV4_BYTES = 4 };
enum { LONGEST_ADDRESS_TEXT = 45 };
#define FIRST_IPV4 ((ip_address)0xffff << IPV4_BITS)

/* Both ends belong to it. */
struct address_range {
    ip_address first, last;
};

/* One address, with nothing around it but the brackets that IPv6 may have. */
bool address_parse(struct text text, ip_address *address);
KERNEL_DECLARE(bool, parse_address, struct text text, ip_address *address);

/* An address, "a/n" or "a-b". More than one address is KEY_WIDE. */
enum key_verdict address_range_parse(struct text text, struct address_range *range);

/* Writes the shortest usual spelling, and returns its length. */
size_t address_as_text(ip_address address, char text[LONGEST_ADDRESS_TEXT + 1]);

static inline bool address_is_ipv4(ip_address address) { return address >> IPV4_BITS == 0xffff; }

/* The bits that follow a prefix of this length. */
static inline ip_address host_mask(unsigned prefix_length) {
    return prefix_length < ADDRESS_BITS ? ~(ip_address)0 >> prefix_length : 0;
}

static inline struct address_range prefix_around(ip_address address, unsigned length) {
    return (struct address_range){address & ~host_mask(length), address | host_mask(length)};
}

/* In network order. */
static inline void address_store(void *bytes, ip_address address) {
    store_le(bytes, __builtin_bswap64((uint64_t)(address >> 64)), 8);
    store_le((char *)bytes + 8, __builtin_bswap64((uint64_t)address), 8);
}

static inline ip_address address_load(const void *bytes) {
    return (ip_address)__builtin_bswap64(load_le(bytes, 8)) << 64 |
           __builtin_bswap64(load_le((const char *)bytes + 8, 8));
}
