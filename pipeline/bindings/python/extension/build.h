/* Builds a bundle from any number of collections of keys. */
#pragma once

#include "core.h"

/* _core.build: the stub gives its arguments. */
PyObject *build_bundle(PyObject *module, PyObject *arguments, PyObject *keywords);
