/* From one Python object to the text that a file would hold for it. */
#pragma once

#include "core.h"

struct key {
    const char *bytes; /* None is a blank key */
    size_t length;
    bool is_number;
    PyObject *owner; /* of the bytes, if that is not the object itself: the caller releases it */
    char digits[20];
};

/* False, with an exception set, if the object is no key. It may run Python code. */
bool key_read(PyObject *object, struct key *key);

/* False, with an exception set, if the rule could read the key in two ways. */
bool key_suits_rule(const struct key *key, xorpack_key_type type);
