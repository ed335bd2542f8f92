/* The parser behind address_parse, and the same in bulk. */
#pragma once

#include "formats/keys/hash.h"

KERNEL_DECLARE(bool, parse_address, struct text text, ip_address *address);

/* As hash_plain does, for addresses with nothing around them. */
KERNEL_DECLARE(size_t, hash_plain_addresses, const struct plain_block *block, uint32_t *numbers,
               size_t count);
