/* The seam that `cat` leaves in a blocklist after a file with no final newline. */
#pragma once

#include "formats/source/text/text.h"

/* Whether a second hosts line or adblock rule starts in the middle of a trimmed line. */
bool is_joined_line(struct text line);
