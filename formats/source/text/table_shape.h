/* Finds a table's delimiter, header, column and width from its first rows. */
#pragma once

#include "formats/source/text/head.h"

/* `named` if an option or the extension says that the file is a table. Otherwise a file in which
 * nothing separates cells proves to be a plain list, and the format becomes FORMAT_LINES. */
xorpack_status table_find_shape(struct dialect *dialect, struct head head, bool named,
                                xorpack_error *error);
