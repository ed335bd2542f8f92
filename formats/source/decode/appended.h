/* ASCII that was appended to UTF-16. Each two of its bytes make a valid character, mostly a Chinese
 * one, so it shows only as a run of characters whose every byte could be ASCII text. */
#pragma once

#include "formats/source/text/text.h"

/* It starts zeroed. */
struct appended_text {
    bool begun, big_endian;
    uint64_t newlines;
    size_t run;     /* characters in the run so far, less those whose second byte is a newline */
    bool ends_line; /* the run's last byte is a newline */
};

/* Takes the next whole characters, from the byte-order mark on. True once it has met such text. */
bool appended_text_scan(struct appended_text *scan, struct text units);

/* Whether the file would end in such text if it ended here. */
bool appended_text_ends_file(const struct appended_text *scan);
