/* Writes keys as the lines of a list, for the command to read. */
#pragma once

#include "core.h"

/* _core.write_lines: the stub gives its arguments. */
PyObject *write_lines(PyObject *module, PyObject *arguments);
