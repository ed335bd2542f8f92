/* What the lists of each typed rule hold beside bare keys. None of it can be mistaken for a key, so
 * it is read unasked. */
#pragma once

#include "formats/source/text/blocklists.h"

/* For a line that the rule does not take as it is. If it is no notation either, its key is the
 * line, which the rule rejects again. */
struct notation notation_of_line(const struct dialect *dialect, struct text line);

bool is_null_notation(const struct dialect *dialect, struct text key);
bool is_comment_notation(const struct dialect *dialect, struct text row);

/* Whether the rule might take a trimmed cell, in some spelling and for some length of digest. */
bool may_be_key(xorpack_key_type type, struct text cell);

/* The digest in a line from sha256sum or its kin, or an empty text. */
struct text checksum_in_line(struct text line);
