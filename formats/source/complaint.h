/* Keys in messages. */
#pragma once

#include "formats/io/error.h"
#include "formats/keys/rule.h"

/* Why the rule does not take the key as one key. It may name settings. */
struct shown key_complaint(const struct key_rule *rule, struct text key);

/* A key, a wildcard or a range that the rule takes, in its usual spelling. */
struct shown key_as_understood(const struct key_rule *rule, struct text key);
