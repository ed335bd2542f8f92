#include "lines.h"

#include "keys.h"

struct printer {
    struct call call;
    PyObject *write;
    uint64_t printed;
};

static bool fits_a_line(const char *key, size_t length, uint64_t index) {
    if (!memchr(key, '\n', length) && !memchr(key, '\r', length)) return true;
    PyErr_Format(PyExc_ValueError,
                 "the key at index %llu holds a line break, so a list cannot carry it: use "
                 "python -m xorpack build",
                 (unsigned long long)index);
    return false;
}

static PyObject *join_lines(struct printer *printer, const char *const *keys, const size_t *lengths,
                            size_t count) {
    size_t size = count;
    for (size_t i = 0; i < count; i++) {
        if (!fits_a_line(keys[i], lengths[i], printer->printed++)) return NULL;
        size += lengths[i];
    }
    PyObject *lines = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    char *next = lines ? PyBytes_AsString(lines) : NULL;
    for (size_t i = 0; next && i < count; i++) {
        next = mempcpy(next, keys[i], lengths[i]);
        *next++ = '\n';
    }
    return lines;
}

static bool print_batch(void *context, const char *const *keys, const size_t *lengths,
                        size_t count) {
    struct printer *printer = context;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *lines = PyErr_CheckSignals() ? NULL : join_lines(printer, keys, lengths, count);
    PyObject *result = lines ? PyObject_CallFunctionObjArgs(printer->write, lines, NULL) : NULL;
    if (!result) call_keep_exception(&printer->call);
    Py_XDECREF(result);
    Py_XDECREF(lines);
    PyGILState_Release(gil);
    return result;
}

PyObject *write_lines(PyObject *Py_UNUSED(module), PyObject *arguments) {
    struct printer printer = {0};
    call_begin(&printer.call, Py_None);
    PyObject *object;
    struct keys keys;
    if (!PyArg_ParseTuple(arguments, "OO", &object, &printer.write) ||
        !keys_open(&keys, object, XORPACK_KEYS_ANY, &printer.call))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    xorpack_status status =
        xorpack_spell_arrow(&keys.stream, print_batch, &printer, &printer.call.error);
    PyEval_RestoreThread(thread);
    keys_close(&keys);
    return call_succeeded(&printer.call, status) ? Py_NewRef(Py_None) : NULL;
}
