/* Files of one key a line. A vector pass finds the few lines that need a closer look. */
#pragma once

#include "formats/source/text/split.h"

/* It reads nothing after the text. */
KERNEL_DECLARE(struct survey, survey_text, struct text text);

static inline size_t count_lines(struct text text) {
    return KERNEL_PICK(survey_text)(text).newlines;
}

/* Whether split_lines must look for odd lines in these records. */
KERNEL_DECLARE(bool, may_have_odd_lines, const struct dialect *dialect, struct text records,
               struct survey survey);

/* For plain lists and Pwned Passwords. */
KERNEL_DECLARE(void, split_lines, struct splitter *splitter, struct key_batch *batch);
