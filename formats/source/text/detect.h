/* Finds a text file's dialect. It guesses only in order to refuse. */
#pragma once

#include "formats/source/text/head.h"

/* From the options and the path alone. The format may still be FORMAT_AUTO. */
struct dialect dialect_start(const struct input_options *options, const char *path,
                             xorpack_key_type type, bool questions);

/* From the file's very first bytes. */
void dialect_find_line_ends(struct dialect *dialect, struct text start);

/* The rest. Free the header whatever the status. */
xorpack_status dialect_settle(struct dialect *dialect, struct head head, xorpack_error *error);

/* Whether dialect_settle may need many rows, so that a stream must wait for them. */
bool dialect_needs_rows(const struct dialect *dialect, struct text start);
