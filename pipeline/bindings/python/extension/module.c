/* xorpack._core. The package's Python modules give it its defaults and its documentation. */
#include "answers.h"
#include "build.h"
#include "filter.h"
#include "lines.h"

static bool add_constants(PyObject *module) {
    return !PyModule_AddStringConstant(module, "VERSION", xorpack_version()) &&
           !PyModule_AddIntConstant(module, "MEMBERS", XORPACK_MEMBERS) &&
           !PyModule_AddIntConstant(module, "EXCLUDED", XORPACK_EXCLUDED) &&
           !PyModule_AddIntConstant(module, "UNIVERSE", XORPACK_UNIVERSE) &&
           !PyModule_AddIntConstant(module, "BITS_AUTO", XORPACK_BITS_AUTO);
}

PyMODINIT_FUNC PyInit__core(void) {
    static PyMethodDef functions[] = {
        {"build", (PyCFunction)(void (*)(void))build_bundle, METH_VARARGS | METH_KEYWORDS, NULL},
        {"write_lines", write_lines, METH_VARARGS, NULL},
        {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "xorpack._core", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !(add_constants(module) && answers_add_type(module) && filter_add_type(module)))
        Py_CLEAR(module);
    return module;
}
