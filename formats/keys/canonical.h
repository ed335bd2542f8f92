/* Keys as text: one spelling for all the keys that a rule takes to be the same. */
#pragma once

#include "formats/keys/as_text.h"
#include "formats/keys/cover.h"
#include "formats/keys/rule.h"

/* No canonical text is longer than this, or than the key where that is longer. */
enum { LONGEST_CANONICAL = 2 * MAX_DIGEST };

/* These return the text's length, and write it only if it fits the room. They add no NUL. */

/* Takes wildcards and ranges too. 0 if the rule rejects the key. */
size_t key_canonical(const struct key_rule *rule, struct text key, char *out, size_t room);
size_t cover_canonical(const struct cover *cover, char *out, size_t room);

/* An entry's level is higher the less it covers: a wildcard's labels, or 1 more than a prefix's
 * length in the 128-bit space. A range that is no prefix has none. */
enum { LEVEL_NONE = 0, LEVEL_OF_ONE_KEY = ADDRESS_BITS + 1 };
unsigned cover_level(const struct cover *cover);

/* Makes one name or address into the wide entry that covers it at a level. False if none does. */
bool cover_widen(struct cover *cover, unsigned level);
