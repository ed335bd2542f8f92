/* UTF-16 and UTF-32, into UTF-8. */
#pragma once

#include "formats/source/decode/decoder.h"

/* The encoding that a byte-order mark names, or NULL. */
const char *marked_encoding(struct text bytes);

/* NULL when out of memory, or if iconv lacks the encoding. */
struct decoder *unicode_decoder(const char *encoding);
