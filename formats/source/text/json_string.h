/* The escapes and characters of JSON strings. */
#pragma once

#include "formats/source/text/text.h"

/* `at` is on a backslash or a byte outside ASCII, inside padded text. Returns where the escape or
 * the UTF-8 character ends, or NULL if it is not valid. */
const char *json_skip_character(const char *at);

/* For a string that has passed those checks, without its quotes. `room` is as large as it. */
struct text json_unescape(struct text string, char *room);
