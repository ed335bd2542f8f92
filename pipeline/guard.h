/* What an output may not replace. */
#pragma once

#include "formats/source/input.h"

enum product { PRODUCT_FILTER, PRODUCT_HASHES, PRODUCT_REPORT };

/* Never an input, even with --force. */
void guard_inputs(const char *path, const struct input_list *inputs);

/* Not a file that is something other than this product of ours, without --force. */
void guard_foreign(const char *path, enum product product, bool force);

/* Not a set of keys with an empty one, as a failed download leaves, without --force. */
void guard_emptying(const char *path, uint64_t keys, bool force);

/* Not another output of the same run. Either may be NULL. */
void guard_distinct(const char *a, const char *b);
