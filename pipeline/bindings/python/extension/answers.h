/* The answers of one query: a buffer of bools that is also an Arrow array. */
#pragma once

#include "core.h"

bool answers_add_type(PyObject *module);

/* Takes over `each`, which is from malloc, whether or not it succeeds. */
PyObject *answers_new(bool *each, size_t count);
