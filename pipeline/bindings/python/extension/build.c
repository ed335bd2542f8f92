#include "build.h"

#include "idn2_loader.h"
#include "keys.h"

/* A part is a pair: the list that it adds to, and its keys. */
static bool add_part(xorpack_builder *builder, xorpack_key_type type, PyObject *part,
                     struct call *call) {
    int list;
    PyObject *object;
    struct keys keys;
    if (!PyArg_ParseTuple(part, "iO", &list, &object) || !keys_open(&keys, object, type, call))
        return false;
    PyThreadState *thread = PyEval_SaveThread();
    xorpack_status status =
        xorpack_builder_add_arrow(builder, (xorpack_list)list, &keys.stream, &call->error);
    PyEval_RestoreThread(thread);
    keys_close(&keys);
    return call_succeeded(call, status);
}

static bool add_parts(xorpack_builder *builder, xorpack_key_type type, PyObject *parts,
                      struct call *call) {
    PyObject *iterator = PyObject_GetIter(parts), *part;
    bool added = iterator;
    while (added && (part = PyIter_Next(iterator))) {
        added = add_part(builder, type, part, call);
        Py_DECREF(part);
    }
    Py_XDECREF(iterator);
    return !PyErr_Occurred();
}

static void raise_unbuildable(const xorpack_builder *builder, const char *message) {
    const xorpack_failed_attempt *attempt;
    size_t count = xorpack_builder_failures(builder, &attempt);
    PyObject *attempts = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; attempts && i < count; i++, attempt++) {
        PyObject *fields = Py_BuildValue("KKKKKK", attempt->layer, attempt->shard, attempt->keys,
                                         attempt->seed, attempt->slots, attempt->unsolved);
        if (fields) PyList_SetItem(attempts, (Py_ssize_t)i, fields);
        else Py_CLEAR(attempts);
    }
    Py_XDECREF(call_python("xorpack._errors", "raise_unbuildable", "(yN)", message, attempts));
}

static PyObject *finish(xorpack_builder *builder, struct call *call) {
    xorpack_build_summary summary = SIZED(xorpack_build_summary);
    PyThreadState *thread = PyEval_SaveThread();
    xorpack_status status = xorpack_builder_finish(builder, &summary, &call->error);
    PyEval_RestoreThread(thread);
    if (status == XORPACK_ERROR_UNBUILDABLE && !call->raised[0]) {
        raise_unbuildable(builder, call->error.message);
        return NULL;
    }
    if (!call_succeeded(call, status)) return NULL;
    return Py_BuildValue(
        "{sK sK sK sK sK sK ss ss sI sd ss sK sK}", "keys", summary.keys, "keys_read",
        summary.keys_read, "duplicates", summary.duplicates, "excluded", summary.excluded, "empty",
        summary.empty, "bytes", summary.bytes, "rule", summary.key_type_name, "layout",
        summary.layout, "bits", summary.bits, "false_positive_rate", summary.false_positive_rate,
        "content_id", summary.content_id, "shards", summary.shards, "retries", summary.retries);
}

static int convert_optional_path(PyObject *bytes, void *out) {
    char **path = out;
    return bytes == Py_None || !PyBytes_AsStringAndSize(bytes, path, NULL);
}

PyObject *build_bundle(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"parts",    "path", "rule",          "layout",       "bits",
                            "fpr",      "seed", "slots_per_key", "max_attempts", "threads",
                            "memory",   "tmp",  "save_hashes",   "force",        "allow_empty",
                            "progress", NULL};
    xorpack_build_options options = SIZED(xorpack_build_options);
    PyObject *parts, *progress;
    const char *path;
    int force, allow_empty;
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "OyO&sO&dO&dO&O&O&O&O&ppO", names, &parts, &path, convert_rule,
            &options.key_type, &options.layout, convert_u32, &options.bits,
            &options.false_positive_rate, convert_u64, &options.seed, &options.slots_per_key,
            convert_u32, &options.max_attempts, convert_u32, &options.threads, convert_u64,
            &options.memory, convert_optional_path, &options.temporary_directory,
            convert_optional_path, &options.save_hashes, &force, &allow_empty, &progress))
        return NULL;
    if (!idn2_load_for(options.key_type)) return NULL;
    struct call call;
    call_begin(&call, progress);
    options.force = force;
    options.allow_empty = allow_empty;
    options.progress = call_report;
    options.progress_context = &call;

    xorpack_builder *builder;
    bool added =
        call_succeeded(&call, xorpack_builder_create(&builder, path, &options, &call.error)) &&
        add_parts(builder, options.key_type, parts, &call);
    PyObject *summary = added ? finish(builder, &call) : NULL;
    PyThreadState *thread = PyEval_SaveThread(); /* freeing gigabytes takes a while */
    xorpack_builder_free(builder);
    PyEval_RestoreThread(thread);
    return summary;
}
