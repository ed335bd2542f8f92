/* One line on a terminal: phase, rate and time left. And figures as people read them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Progress is off until this is called, and stays off unless stderr is a terminal. */
void progress_enable(void);

/* `total` is 0 if it is not known. */
void progress_begin(const char *phase, const char *unit, uint64_t total);

/* For one thread at a time. */
void progress_update(uint64_t done);
void progress_end(void);

double seconds_now(void);

struct figure {
    char text[32];
};
struct figure figure_count(uint64_t count); /* 1,234,567 */
struct figure figure_bytes(uint64_t bytes); /* 1.18 MiB */
struct figure figure_rate(double rate);     /* 1 in 256 */
