/* gzip, with any number of members. Every member's CRC and length are checked. */
#pragma once

#include "formats/source/decode/decoder.h"

/* NULL when out of memory. */
struct decoder *gzip_decoder(void);
