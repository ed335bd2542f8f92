#include "key.h"

#include "call.h"

static bool read_str(PyObject *str, struct key *key) {
    Py_ssize_t length = 0;
    key->bytes = PyUnicode_AsUTF8AndSize(str, &length);
    key->length = (size_t)length;
    return key->bytes;
}

static bool read_bytes(PyObject *bytes, struct key *key) {
    key->bytes = PyBytes_AsString(bytes);
    key->length = (size_t)PyBytes_Size(bytes);
    return true;
}

static bool read_int(PyObject *integer, struct key *key) {
    key->is_number = true;
    int overflow;
    long long number = PyLong_AsLongLongAndOverflow(integer, &overflow);
    if (overflow) {
        key->owner = PyNumber_ToBase(integer, 10);
        return key->owner && read_str(key->owner, key);
    }
    char *end = key->digits + sizeof key->digits, *start = end;
    unsigned long long rest = number < 0 ? -(unsigned long long)number : (unsigned long long)number;
    do *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0) *--start = '-';
    key->bytes = start;
    key->length = (size_t)(end - start);
    return true;
}

/* Python code turns all the rarer kinds into bytes, an int or None. */
static bool read_other(PyObject *object, struct key *key) {
    PyObject *plain = call_python("xorpack._keys", "plain_key", "(O)", object);
    if (!plain) return false;
    bool read = key_read(plain, key);
    if (key->owner) Py_DECREF(plain);
    else key->owner = plain;
    return read;
}

bool key_read(PyObject *object, struct key *key) {
    key->is_number = false;
    key->owner = NULL;
    if (PyUnicode_CheckExact(object) || PyUnicode_Check(object)) {
        if (read_str(object, key)) return true;
        PyErr_Clear(); /* it holds surrogates, which may stand for bytes */
    } else if (PyLong_Check(object) && !PyBool_Check(object)) return read_int(object, key);
    else if (PyBytes_Check(object)) return read_bytes(object, key);
    else if (object == Py_None) {
        key->bytes = "";
        key->length = 0;
        return true;
    }
    return read_other(object, key);
}

bool key_suits_rule(const struct key *key, xorpack_key_type type) {
    if (!key->is_number || type != XORPACK_KEYS_SERIAL) return true;
    PyErr_SetString(PyExc_TypeError, "a number may be a serial's value or its hex digits: give "
                                     "serials as hex text, such as hex(serial)");
    return false;
}
