/* Tables that give each range of addresses in two cells, of which one alone is a single address. */
#pragma once

#include "formats/source/text/head.h"

/* For a table whose shape is settled. */
xorpack_status refuse_split_ranges(const struct dialect *dialect, struct head head,
                                   xorpack_error *error);
