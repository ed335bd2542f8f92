/* What a file's name says of it. Extensions are taken in any letter case. */
#pragma once

#include "formats/source/text/options.h"
#include "formats/source/text/text.h"

enum compression { COMPRESSION_NONE, COMPRESSION_GZIP, COMPRESSION_ZSTD };

enum compression compression_of_name(const char *path);

/* By the extension before that of any compression. */
enum format format_of_name(const char *path);

/* Takes the extension off the name if it is there. */
bool name_take_extension(struct text *name, const char *extension);
