#include "keys.h"

#include "key.h"

#include <errno.h>

/* An iterator's keys are copied into arrays of about this size. */
enum { ARRAY_KEYS = 1 << 14, ARRAY_TEXT = 1 << 20 };

struct copied {
    const void *buffers[3];
    char *text;
    size_t room;
    int64_t count, offsets[ARRAY_KEYS + 1];
};

static void copied_release(struct ArrowArray *array) {
    struct copied *copied = array->private_data;
    free(copied->text);
    free(copied);
    array->release = NULL;
}

static bool copied_append(struct copied *copied, const struct key *key) {
    size_t start = (size_t)copied->offsets[copied->count], end = start + key->length;
    if (end >= copied->room) {
        size_t room = end + copied->room + 1024;
        char *text = realloc(copied->text, room);
        if (!text) return PyErr_NoMemory();
        copied->text = text;
        copied->room = room;
    }
    memcpy(copied->text + start, key->bytes, key->length);
    copied->offsets[++copied->count] = (int64_t)end;
    return true;
}

/* Adds the key's place to the exception that it caused. */
static void note_index(uint64_t index) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    Py_XDECREF(
        call_python("xorpack._errors", "name_place", "(ON)", value,
                    PyUnicode_FromFormat("the key at index %llu", (unsigned long long)index)));
    PyErr_Restore(type, value, traceback);
}

static bool copy_key(struct keys *keys, PyObject *object, struct copied *copied) {
    struct key key;
    bool done =
        key_read(object, &key) && key_suits_rule(&key, keys->type) && copied_append(copied, &key);
    Py_XDECREF(key.owner);
    if (!done) note_index(keys->iterated);
    keys->iterated++;
    return done;
}

static bool copy_keys(struct keys *keys, struct copied *copied) {
    if (PyErr_CheckSignals()) return false;
    while (copied->count < ARRAY_KEYS && copied->offsets[copied->count] < ARRAY_TEXT) {
        PyObject *object = PyIter_Next(keys->iterator);
        keys->exhausted = !object;
        if (!object) return !PyErr_Occurred();
        bool done = copy_key(keys, object, copied);
        Py_DECREF(object);
        if (!done) return false;
    }
    return true;
}

static int next_from_iterator(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    struct keys *keys = stream->private_data;
    *out = (struct ArrowArray){0};
    if (keys->exhausted) return 0;
    struct copied *copied = malloc(sizeof *copied);
    if (!copied) return ENOMEM;
    memset(copied, 0, offsetof(struct copied, offsets[1]));

    PyGILState_STATE gil = PyGILState_Ensure();
    bool done = copy_keys(keys, copied);
    if (!done) call_keep_exception(keys->call);
    PyGILState_Release(gil);

    copied->buffers[1] = copied->offsets;
    copied->buffers[2] = copied->text;
    *out = (struct ArrowArray){.length = copied->count,
                               .n_buffers = 3,
                               .buffers = copied->buffers,
                               .release = copied_release,
                               .private_data = copied};
    if (!done) copied_release(out);
    return done ? 0 : ECANCELED;
}

static int only_array(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    struct keys *keys = stream->private_data;
    *out = keys->array;
    keys->array.release = NULL;
    return 0;
}

/* The library asks once, so the schema is moved rather than copied. */
static int only_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    struct keys *keys = stream->private_data;
    *out = keys->schema;
    keys->schema.release = NULL;
    return 0;
}

static const char *no_message(struct ArrowArrayStream *stream) {
    (void)stream;
    return NULL;
}

/* What these stand on needs the GIL, and is left to keys_close. */
static void mark_stream_released(struct ArrowArrayStream *stream) { stream->release = NULL; }
static void mark_schema_released(struct ArrowSchema *schema) { schema->release = NULL; }
static void mark_array_released(struct ArrowArray *array) { array->release = NULL; }

static bool take_stream(struct keys *keys, PyObject *capsule) {
    struct ArrowArrayStream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    if (!stream) return false;
    keys->stream = *stream;
    stream->release = NULL;
    return true;
}

static bool take_array(struct keys *keys, PyObject *schema_capsule, PyObject *array_capsule) {
    struct ArrowSchema *schema = PyCapsule_GetPointer(schema_capsule, "arrow_schema");
    struct ArrowArray *array = schema ? PyCapsule_GetPointer(array_capsule, "arrow_array") : NULL;
    if (!array) return false;
    if (!schema->release || !array->release) {
        PyErr_SetString(PyExc_ValueError, "the Arrow array was released");
        return false;
    }
    keys->schema = *schema;
    keys->array = *array;
    schema->release = NULL;
    array->release = NULL;
    return true;
}

/* The format is one of the constants of xorpack._keys, so its text outlives the call. */
static bool take_numbers(struct keys *keys, PyObject *view, PyObject *format) {
    keys->schema.format = PyUnicode_AsUTF8AndSize(format, NULL);
    if (!keys->schema.format || PyObject_GetBuffer(view, &keys->numbers, PyBUF_ND)) return false;
    keys->schema.release = mark_schema_released;
    keys->buffers[1] = keys->numbers.buf;
    keys->array = (struct ArrowArray){.length = keys->numbers.shape[0],
                                      .n_buffers = 2,
                                      .buffers = keys->buffers,
                                      .release = mark_array_released};
    return true;
}

static bool take(struct keys *keys, PyObject *source) {
    if (PyCapsule_CheckExact(source)) return take_stream(keys, source);
    if (PyIter_Check(source)) {
        keys->schema = (struct ArrowSchema){.format = "Z", .release = mark_schema_released};
        keys->stream.get_next = next_from_iterator;
        keys->iterator = Py_NewRef(source);
        return true;
    }
    PyObject *first, *second;
    if (!PyArg_UnpackTuple(source, "__arrow_c_array__", 2, 2, &first, &second)) return false;
    return PyMemoryView_Check(first) ? take_numbers(keys, first, second)
                                     : take_array(keys, first, second);
}

bool keys_open(struct keys *keys, PyObject *object, xorpack_key_type type, struct call *call) {
    *keys =
        (struct keys){.stream = {only_schema, only_array, no_message, mark_stream_released, keys},
                      .call = call,
                      .type = type};
    PyObject *source = call_python("xorpack._keys", "source_of", "(O)", object);
    bool taken = source && take(keys, source);
    Py_XDECREF(source);
    return taken;
}

void keys_close(struct keys *keys) {
    if (keys->schema.release) keys->schema.release(&keys->schema);
    if (keys->array.release) keys->array.release(&keys->array);
    if (keys->numbers.obj) PyBuffer_Release(&keys->numbers);
    Py_XDECREF(keys->iterator);
}
