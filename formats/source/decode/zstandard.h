/* zstd, with any number of frames. Each frame's window is reserved before the frame is read. */
#pragma once

#include "formats/source/decode/decoder.h"
#include "formats/source/decode/windows.h"

bool starts_zstd(struct text bytes);

/* NULL when out of memory. */
struct decoder *zstd_decoder(struct windows *windows);
