/* Guesses at what else a file may be. Each leads to a refusal that names the options to read it. */
#pragma once

#include "formats/source/text/head.h"

bool looks_like_json(struct text lines);

/* A web page, JSON or Pwned Passwords, where the dialect is something else. */
xorpack_status refuse_other_document(const struct dialect *dialect, struct head head,
                                     xorpack_error *error);

/* Whether the first lines hold one of a blocklist or of a checksum list. */
bool has_list_notations(const struct dialect *dialect, struct text lines);

/* A plain list whose first lines are a table, ranges, wildcards or a blocklist's rules. */
xorpack_status refuse_other_list(const struct dialect *dialect, struct head head,
                                 xorpack_error *error);

/* For a batch of keys that are taken as text: numbers that went through floats and, if it is the
 * file's first, ranges or wildcards in a column. A fault cuts the batch short. */
void refuse_other_keys(struct splitter *splitter, struct key_batch *batch, bool first);
