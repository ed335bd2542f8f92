/* Numbers as people read them. */
#pragma once

#include <stdint.h>

struct figure {
    char text[32];
};

struct figure figure_count(uint64_t count); /* 1,234,567 */
struct figure figure_bytes(uint64_t bytes); /* 1.18 MiB */
struct figure figure_rate(double rate);     /* 1 in 256 */
