/* Domain names as people write them, turned into names as they travel. */
#pragma once

#include "formats/keys/rule.h"

struct ascii_name {
    char text[260];
};

/* Under the domain rule, a name with letters outside ASCII becomes its xn-- form, in `room`. Any
 * other key is returned as it is, and so is a name that has no such form, which the rule rejects.
 */
struct text key_to_ascii(const struct key_rule *rule, struct text key, struct ascii_name *room);
