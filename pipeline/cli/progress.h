/* One line on a terminal: the step, its rate and the time left. */
#pragma once

#include "pipeline/build/xorpack_build.h"

/* NULL unless stderr is a terminal. */
xorpack_progress_callback *progress_callback(void);
void progress_erase(void);

double seconds_now(void);
