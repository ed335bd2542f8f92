/* Calls into the libraries. The long ones run without the GIL, which their callbacks take back on
 * the same thread. */
#pragma once

#include "core.h"

struct call {
    xorpack_error error;
    PyObject *progress; /* borrowed: None, or it takes a step, a unit, done and total */
    const char *reported_step;
    double reported_at;
    PyObject *raised[3]; /* by a callback: the type, value and traceback */
};

void call_begin(struct call *call, PyObject *progress);

/* A callback's exception waits here, since other Python code may run before the call returns. */
void call_keep_exception(struct call *call);

/* An xorpack_progress_callback whose context is the call. It also lets signal handlers run. */
bool call_report(void *context, const xorpack_progress *progress);

/* False, with an exception set, if the call or one of its callbacks failed. */
bool call_succeeded(struct call *call, xorpack_status status);

/* Calls a function of one of the package's Python modules. `format` is that of a tuple. */
PyObject *call_python(const char *module, const char *function, const char *format, ...);

/* Good to a few milliseconds, and far cheaper than a query. */
double coarse_seconds(void);

/* A converter for "O&", from a rule's name or None to an xorpack_key_type. */
int convert_rule(PyObject *name, void *type);

/* The same from an int to a uint64_t or uint32_t: Python's own formats wrap around in silence. */
int convert_u64(PyObject *number, void *out);
int convert_u32(PyObject *number, void *out);
