#pragma once

#include "shard/cpu/cpu.h"

#include <stddef.h>
#include <stdint.h>

KERNEL_DECLARE(uint64_t, checksum, const void *bytes, size_t size);
KERNEL_DECLARE(uint64_t, sum_of, const uint64_t *hashes, size_t count);
