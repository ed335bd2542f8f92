/* Pwned Passwords: lines of HASH:count, with SHA-1 or NTLM hashes. In a range file a line lacks the
 * first digits, which are the file's name. */
#pragma once

#include "formats/source/text/split.h"

enum { SHA1_DIGITS = 40, NTLM_DIGITS = 32 };

static inline bool is_range_length(size_t digits) {
    return digits == SHA1_DIGITS - RANGE_DIGITS || digits == NTLM_DIGITS - RANGE_DIGITS;
}

/* As odd_line_read. The rule checks the hash's digits. */
bool pwned_line_read(struct splitter *splitter, struct text *line);
