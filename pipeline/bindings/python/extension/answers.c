#include "answers.h"

#include "formats/source/arrays/arrow_abi.h"

struct answers {
    PyObject base;
    bool *each;
    Py_ssize_t count;
};

static PyTypeObject *answers_type;

PyObject *answers_new(bool *each, size_t count) {
    struct answers *self = (struct answers *)PyType_GenericAlloc(answers_type, 0);
    if (!self) {
        free(each);
        return NULL;
    }
    self->each = each;
    self->count = (Py_ssize_t)count;
    return &self->base;
}

static void answers_free(struct answers *self) {
    free(self->each);
    PyObject_Free(self);
    Py_DECREF(answers_type);
}

static int answers_get_buffer(struct answers *self, Py_buffer *view, int flags) {
    if (PyBuffer_FillInfo(view, &self->base, self->each, self->count, false, flags)) return -1;
    if (view->format) view->format = "?";
    return 0;
}

/* Arrow keeps a boolean in one bit. The array owns its bits, so it is released without the GIL. */
struct bitmap {
    const void *buffers[2];
    uint8_t bits[];
};

static struct bitmap *bitmap_of(const bool *each, size_t count) {
    struct bitmap *bitmap = calloc(1, sizeof *bitmap + count / 8 + 1);
    if (!bitmap) return NULL;
    bitmap->buffers[1] = bitmap->bits;
    size_t i = 0;
    for (uint64_t eight; i + 8 <= count; i += 8) {
        memcpy(&eight, each + i, 8);
        /* The multiply moves the low bit of byte k to bit 56 + k. */
        bitmap->bits[i / 8] = (uint8_t)(le64toh(eight) * 0x0102040810204080 >> 56);
    }
    for (; i < count; i++) bitmap->bits[i / 8] |= (uint8_t)(each[i] << i % 8);
    return bitmap;
}

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }

static void release_array(struct ArrowArray *array) {
    free(array->private_data);
    array->release = NULL;
}

static void free_schema_capsule(PyObject *capsule) {
    free(PyCapsule_GetPointer(capsule, "arrow_schema"));
}

static void free_array_capsule(PyObject *capsule) {
    struct ArrowArray *array = PyCapsule_GetPointer(capsule, "arrow_array");
    if (array->release) array->release(array);
    free(array);
}

static PyObject *export_schema(void) {
    struct ArrowSchema *schema = malloc(sizeof *schema);
    if (!schema) return PyErr_NoMemory();
    *schema = (struct ArrowSchema){.format = "b", .name = "", .release = release_schema};
    PyObject *capsule = PyCapsule_New(schema, "arrow_schema", free_schema_capsule);
    if (!capsule) free(schema);
    return capsule;
}

static PyObject *export_array(const struct answers *self) {
    struct bitmap *bitmap = bitmap_of(self->each, (size_t)self->count);
    struct ArrowArray *array = bitmap ? malloc(sizeof *array) : NULL;
    PyObject *capsule =
        array ? PyCapsule_New(array, "arrow_array", free_array_capsule) : PyErr_NoMemory();
    if (!array || !capsule) {
        free(array);
        free(bitmap);
        return NULL;
    }
    *array = (struct ArrowArray){.length = self->count,
                                 .n_buffers = 2,
                                 .buffers = bitmap->buffers,
                                 .release = release_array,
                                 .private_data = bitmap};
    return capsule;
}

static PyObject *answers_export(PyObject *self, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"requested_schema", NULL};
    PyObject *wish; /* which a producer is free to ignore */
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|O", names, &wish)) return NULL;
    PyObject *schema = export_schema();
    return schema ? Py_BuildValue("NN", schema, export_array((struct answers *)self)) : NULL;
}

bool answers_add_type(PyObject *module) {
    static PyMethodDef methods[] = {
        {"__arrow_c_array__", (PyCFunction)(void (*)(void))answers_export,
         METH_VARARGS | METH_KEYWORDS, "Exports the answers as an Arrow array of booleans."},
        {0}};
    static PyType_Slot slots[] = {SLOT(Py_tp_dealloc, answers_free),
                                  SLOT(Py_bf_getbuffer, answers_get_buffer),
                                  {Py_tp_methods, methods},
                                  {0}};
    static PyType_Spec spec = {"xorpack._core.Answers", sizeof(struct answers), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    answers_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return answers_type && !PyModule_AddType(module, answers_type);
}
