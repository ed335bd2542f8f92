#include "filter.h"

#include "answers.h"
#include "idn2_loader.h"
#include "key.h"
#include "keys.h"

/* A live filter looks at its file when it is asked, since a thread would not survive a fork. */
static const double SECONDS_BETWEEN_LOOKS = 1;

/* The GIL guards every field. Any Python code may close or refresh the filter, so `set` is read
 * only after the last of it has run. */
struct filter {
    PyObject base;
    xorpack_live *file;
    const xorpack *set;    /* the version that `in` asks; NULL once the filter is closed */
    xorpack_key_type type; /* the same in every version */
    unsigned users;        /* calls that work without the GIL: the last one finishes a close */
    bool live, strict;
    double next_look;
};

static bool is_open(const struct filter *self) {
    if (!self->set) PyErr_SetString(PyExc_ValueError, "the filter is closed");
    return self->set;
}

static xorpack_info info_of(const xorpack *set) {
    xorpack_info info = SIZED(xorpack_info);
    xorpack_describe(set, &info);
    return info;
}

static void take_current_version(struct filter *self) {
    const xorpack *old = self->set;
    self->set = xorpack_live_acquire(self->file);
    if (old) xorpack_live_release(self->file, old);
}

static void close_file_if_unused(struct filter *self) {
    if (self->set || self->users) return;
    xorpack_live_close(self->file);
    self->file = NULL;
}

static void leave(struct filter *self) {
    self->users--;
    close_file_if_unused(self);
}

static void shut(struct filter *self) {
    if (self->set) xorpack_live_release(self->file, self->set);
    self->set = NULL;
    close_file_if_unused(self);
}

/* A file with another rule is a wrong value, where a column of another type is a wrong type. */
static xorpack_status as_status_of_file(xorpack_status status) {
    return status == XORPACK_ERROR_KEY_TYPE ? XORPACK_ERROR_ARGUMENT : status;
}

static xorpack_status reload(struct filter *self, bool *reloaded, struct call *call) {
    call_begin(call, Py_None);
    self->next_look = coarse_seconds() + SECONDS_BETWEEN_LOOKS;
    self->users++;
    PyThreadState *thread = PyEval_SaveThread();
    xorpack_status status = xorpack_live_refresh(self->file, reloaded, &call->error);
    PyEval_RestoreThread(thread);
    if (self->set) take_current_version(self);
    leave(self);
    return as_status_of_file(status);
}

/* A bad new file must not fail a query that the old one can answer. */
static bool reload_or_warn(struct filter *self) {
    struct call call;
    return !reload(self, NULL, &call) ||
           !PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "%s; the last good version goes on serving",
                             call.error.message);
}

static bool is_ready(struct filter *self) {
    bool is_due = self->live && self->set && coarse_seconds() >= self->next_look;
    return (!is_due || reload_or_warn(self)) && is_open(self);
}

static PyObject *filter_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"path", "live",         "strict",     "rule",
                            "copy", "trust_tables", "max_memory", NULL};
    xorpack_options options = SIZED(xorpack_options);
    const char *path;
    int live, strict, copy, trust_tables;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "yppO&ppO&", names, &path, &live, &strict,
                                     convert_rule, &options.key_type, &copy, &trust_tables,
                                     convert_u64, &options.max_memory))
        return NULL;
    options.live_flags = XORPACK_LIVE_KEEP_KEY_TYPE;
    options.copy = copy;
    options.trust_tables = trust_tables;

    struct call call;
    call_begin(&call, Py_None);
    xorpack_live *file;
    PyThreadState *thread = PyEval_SaveThread();
    xorpack_status status = xorpack_live_open(&file, path, &options, &call.error);
    PyEval_RestoreThread(thread);
    if (!call_succeeded(&call, as_status_of_file(status))) return NULL;

    struct filter *self = (struct filter *)PyType_GenericAlloc(type, 0);
    if (!self) {
        xorpack_live_close(file);
        return NULL;
    }
    self->file = file;
    self->live = live;
    self->strict = strict;
    self->next_look = coarse_seconds() + SECONDS_BETWEEN_LOOKS;
    take_current_version(self);
    self->type = info_of(self->set).key_type;
    if (idn2_load_for(self->type)) return &self->base;
    Py_DECREF(self);
    return NULL;
}

static void filter_free(struct filter *self) {
    PyTypeObject *type = Py_TYPE(&self->base);
    shut(self);
    freefunc free_object = __extension__(freefunc) PyType_GetSlot(type, Py_tp_free);
    free_object(self);
    Py_DECREF(type);
}

/* For a key that libxorpack rejects as it stands: it is blank, a Unicode name, or an error. */
__attribute__((noinline)) static int ask_rejected(const struct filter *self,
                                                  const struct key *key) {
    struct call call;
    call_begin(&call, Py_None);
    bool answer;
    xorpack_status status =
        xorpack_query_key(self->set, key->bytes, key->length, &answer, &call.error);
    if (status == XORPACK_ERROR_ARGUMENT && !self->strict) return false;
    return call_succeeded(&call, status) ? answer : -1;
}

static int ask_key(struct filter *self, const struct key *key) {
    if (!is_ready(self) || !key_suits_rule(key, self->type)) return -1;
    if (xorpack_may_contain(self->set, key->bytes, key->length)) return true;
    bool takes_any_text = self->type <= XORPACK_KEYS_EXACT;
    if (takes_any_text || xorpack_key_valid(self->set, key->bytes, key->length)) return false;
    return ask_rejected(self, key);
}

static int filter_contains(struct filter *self, PyObject *object) {
    if (self->type == XORPACK_KEYS_INT && PyLong_CheckExact(object)) {
        /* An int out of range goes on as text, for the rule to judge. */
        unsigned long number = PyLong_AsUnsignedLong(object);
        if (number != ULONG_MAX)
            return is_ready(self) ? xorpack_may_contain_u64(self->set, number) : -1;
        PyErr_Clear();
    }
    struct key key;
    int answer = key_read(object, &key) ? ask_key(self, &key) : -1;
    Py_XDECREF(key.owner);
    return answer;
}

static PyObject *ask_keys(const xorpack *set, PyObject *object, xorpack_query_options options,
                          PyObject *progress) {
    struct call call;
    call_begin(&call, progress);
    options.progress = call_report;
    options.progress_context = &call;
    struct keys keys;
    if (!keys_open(&keys, object, info_of(set).key_type, &call)) return NULL;

    bool *answers;
    size_t count;
    PyThreadState *thread = PyEval_SaveThread();
    xorpack_status status =
        xorpack_query_arrow(set, &keys.stream, &options, &answers, &count, &call.error);
    PyEval_RestoreThread(thread);
    keys_close(&keys);
    if (call_succeeded(&call, status)) return answers_new(answers, count);
    free(answers);
    return NULL;
}

static PyObject *filter_ask(PyObject *base, PyObject *arguments) {
    struct filter *self = (struct filter *)base;
    xorpack_query_options options = SIZED(xorpack_query_options);
    PyObject *object, *progress;
    int strict;
    if (!PyArg_ParseTuple(arguments, "OpO&O", &object, &strict, convert_u32, &options.threads,
                          &progress) ||
        !is_ready(self))
        return NULL;
    options.lenient = !strict;

    self->users++;
    const xorpack *set = xorpack_live_acquire(self->file);
    PyObject *answers = ask_keys(set, object, options, progress);
    xorpack_live_release(self->file, set);
    leave(self);
    return answers;
}

static PyObject *filter_describe(PyObject *base, PyObject *Py_UNUSED(nothing)) {
    struct filter *self = (struct filter *)base;
    if (!is_ready(self)) return NULL;
    xorpack_info info = info_of(self->set);
    return Py_BuildValue("{sK ss ss sI sd ss sK sK sI sI sI sK}", "keys", info.keys, "rule",
                         info.key_type_name, "layout", info.layout, "bits", info.bits,
                         "false_positive_rate", info.false_positive_rate, "content_id",
                         info.content_id, "memory", info.memory, "shards", info.shards, "layers",
                         info.layers, "format_version", info.format_version, "digest_length",
                         info.digest_length, "seed", info.seed);
}

static PyObject *filter_refresh(PyObject *base, PyObject *Py_UNUSED(nothing)) {
    struct filter *self = (struct filter *)base;
    struct call call;
    bool reloaded;
    if (!is_open(self) || !call_succeeded(&call, reload(self, &reloaded, &call))) return NULL;
    return PyBool_FromLong(reloaded);
}

static PyObject *filter_close(PyObject *base, PyObject *Py_UNUSED(nothing)) {
    shut((struct filter *)base);
    return Py_NewRef(Py_None); /* later headers make Py_RETURN_NONE wrong for 3.11 */
}

bool filter_add_type(PyObject *module) {
    static PyMethodDef methods[] = {
        {"_ask", filter_ask, METH_VARARGS, NULL},
        {"_describe", filter_describe, METH_NOARGS, NULL},
        {"refresh", filter_refresh, METH_NOARGS,
         "refresh($self, /)\n--\n\n"
         "Loads the file again if it was replaced, and tells whether it was.\n\n"
         "If the new file cannot be opened, this raises and the old version goes on serving."},
        {"close", filter_close, METH_NOARGS,
         "close($self, /)\n--\n\n"
         "Frees the filter, once the queries that other threads have begun are done."},
        {0}};
    static PyType_Slot slots[] = {SLOT(Py_tp_new, filter_new),
                                  SLOT(Py_tp_dealloc, filter_free),
                                  SLOT(Py_sq_contains, filter_contains),
                                  {Py_tp_methods, methods},
                                  {0}};
    static PyType_Spec spec = {"xorpack._core.Filter", sizeof(struct filter), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
    PyObject *type = PyType_FromSpec(&spec);
    bool added = type && !PyModule_AddType(module, (PyTypeObject *)type);
    Py_XDECREF(type);
    return added;
}
