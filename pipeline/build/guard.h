/* What an output may not replace. */
#pragma once

#include "formats/io/error.h"

enum product { PRODUCT_FILTER, PRODUCT_HASHES, PRODUCT_REPORT };

#define REPORT_OPENING "{\"xorpack\": "

/* Not a file that is something other than this product of ours, unless forced. It also tries
 * whether the file can be written: better to fail now than after the night's work. */
xorpack_status guard_output(const char *path, enum product product, bool force,
                            xorpack_error *error);

/* Not a set with an empty one, as a failed download leaves. Nor with one under half its size if
 * that came through a pipe, whose writer may have died. */
xorpack_status guard_shrinking(const char *name, uint64_t before, uint64_t after, bool piped,
                               xorpack_error *error);

/* The same for the set in a bundle, an image or a file of saved hashes, if there is one. */
xorpack_status guard_shrinking_file(const char *path, uint64_t after, bool piped,
                                    xorpack_error *error);

/* Never an input, even by force. `output` may be NULL. */
xorpack_status guard_input(const char *input, const char *output, xorpack_error *error);
xorpack_status error_output_is_input(const char *output, xorpack_error *error);

/* Not another output of the same run. Either may be NULL or empty. */
xorpack_status guard_distinct(const char *a, const char *b, xorpack_error *error);
