#include "call.h"

#include <time.h>

/* Taking the GIL can mean waiting milliseconds for another thread. */
static const double SECONDS_BETWEEN_REPORTS = 0.09;

double coarse_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void call_begin(struct call *call, PyObject *progress) {
    *call = (struct call){
        .error.size = sizeof call->error, .progress = progress, .reported_at = coarse_seconds()};
}

void call_keep_exception(struct call *call) {
    if (call->raised[0]) PyErr_Clear();
    else PyErr_Fetch(&call->raised[0], &call->raised[1], &call->raised[2]);
}

static bool show_progress(PyObject *callable, const xorpack_progress *progress) {
    if (callable == Py_None) return true;
    PyObject *result = PyObject_CallFunction(callable, "ssKK", progress->step, progress->unit,
                                             (unsigned long long)progress->done,
                                             (unsigned long long)progress->total);
    Py_XDECREF(result);
    return result;
}

bool call_report(void *context, const xorpack_progress *progress) {
    struct call *call = context;
    double now = coarse_seconds();
    if (progress->step != call->reported_step ||
        now - call->reported_at >= SECONDS_BETWEEN_REPORTS) {
        call->reported_step = progress->step;
        call->reported_at = now;
        PyGILState_STATE gil = PyGILState_Ensure();
        if (PyErr_CheckSignals() || !show_progress(call->progress, progress))
            call_keep_exception(call);
        PyGILState_Release(gil);
    }
    return !call->raised[0];
}

PyObject *call_python(const char *module_name, const char *function, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    /* The package has imported it, and looking it up is far quicker than importing it again. */
    PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), module_name);
    if (arguments && !module) PyErr_Format(PyExc_ImportError, "%s was unloaded", module_name);
    PyObject *callable = arguments && module ? PyObject_GetAttrString(module, function) : NULL;
    PyObject *result = callable ? PyObject_CallObject(callable, arguments) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(arguments);
    return result;
}

bool call_succeeded(struct call *call, xorpack_status status) {
    if (call->raised[0]) {
        PyErr_Restore(call->raised[0], call->raised[1], call->raised[2]);
        call->raised[0] = NULL;
        return false;
    }
    if (!status) return true;
    PyObject *exception =
        call_python("xorpack._errors", "exception_for", "(iy)", (int)status, call->error.message);
    if (exception) PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    return false;
}

int convert_rule(PyObject *name, void *type) {
    xorpack_key_type *found = type;
    *found = XORPACK_KEYS_ANY;
    if (name == Py_None) return true;
    char known[128] = "";
    for (*found = XORPACK_KEYS_TEXT; *found <= XORPACK_KEYS_SERIAL; ++*found) {
        const char *candidate = xorpack_key_type_name(*found);
        if (PyUnicode_Check(name) && !PyUnicode_CompareWithASCIIString(name, candidate))
            return true;
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", used ? ", " : "", candidate);
    }
    PyErr_Format(PyExc_ValueError, "%R is not a rule: they are %s", name, known);
    return false;
}

static bool convert_unsigned(PyObject *number, uint64_t most, uint64_t *out) {
    PyObject *index = PyNumber_Index(number);
    if (!index) return false;
    *out = PyLong_AsUnsignedLongLong(index);
    Py_DECREF(index);
    if (!PyErr_Occurred() && *out <= most) return true;
    PyErr_Clear();
    PyErr_Format(PyExc_ValueError, "%R is not between 0 and %llu", number,
                 (unsigned long long)most);
    return false;
}

int convert_u64(PyObject *number, void *out) { return convert_unsigned(number, UINT64_MAX, out); }

int convert_u32(PyObject *number, void *out) {
    uint64_t wide = 0;
    bool fits = convert_unsigned(number, UINT32_MAX, &wide);
    *(uint32_t *)out = (uint32_t)wide;
    return fits;
}
