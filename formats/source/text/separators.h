/* Lists that have separators between their keys. They look like tables, but any one column of
 * them would leave keys out. */
#pragma once

#include "formats/source/text/head.h"

/* All keys on one line, or a comma after each but perhaps the last. */
xorpack_status refuse_separated_list(const struct dialect *dialect, struct head head,
                                     xorpack_error *error);
