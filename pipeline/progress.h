/* One line on a terminal: phase, rate and time left. And figures as people read them. */
#pragma once

#include "formats/io/figures.h"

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
