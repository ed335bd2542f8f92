#include "formats/source/decode/appended.h"

static bool is_ascii_text(char byte) {
    return (byte >= ' ' && byte <= '~') || byte_among(byte, "\t\r\n");
}

/* In little-endian order a last newline makes a Gurmukhi letter, which does not follow Chinese. In
 * big-endian order it can make a common Chinese one, so the run must be longer. */
static bool is_whole_line(const struct appended_text *scan) {
    return scan->ends_line && scan->run >= (scan->big_endian ? 4u : 2u);
}

bool appended_text_scan(struct appended_text *scan, struct text units) {
    if (!scan->begun && units.length) {
        scan->begun = true;
        scan->big_endian = *units.bytes == '\xfe';
    }
    for (const char *at = units.bytes; at + 1 < text_end(units); at += 2) {
        if (at[!scan->big_endian] && is_ascii_text(at[0]) && is_ascii_text(at[1])) {
            scan->ends_line = at[1] == '\n';
            scan->run += !scan->ends_line;
            continue;
        }
        if (!scan->big_endian && is_whole_line(scan)) return true;
        scan->newlines += !at[!scan->big_endian] && at[scan->big_endian] == '\n';
        scan->run = 0;
    }
    return false;
}

bool appended_text_ends_file(const struct appended_text *scan) {
    enum { LONGER_THAN_CHANCE = 6 };
    return is_whole_line(scan) || scan->run >= LONGER_THAN_CHANCE;
}
