/* An open filter: the base of xorpack.Filter, with the parts that must be quick. */
#pragma once

#include "core.h"

bool filter_add_type(PyObject *module);
