/* The module and its two types. sizevars/_context.py and _expr.py derive the public classes from them. */
#include "binding.h"

/* Neither type needs tp_clear: their references never change, so a cycle also passes through a subclass's
 * attribute, where the collector breaks it. */
static int handle_traverse(Handle *self, visitproc visit, void *arg) {
    Py_VISIT(self->context);
    return 0;
}

static void handle_dealloc(Handle *self) {
    PyObject_GC_UnTrack(self);
    Py_XDECREF(self->context);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *handle_context(Handle *self, void *unused) {
    (void)unused;
    return Py_NewRef(self->context);
}

static PyObject *handle_address(Handle *self, void *unused) {
    (void)unused;
    return PyLong_FromVoidPtr((void *)self->pointer);
}

static PyGetSetDef handle_attributes[] = {
    {"context", (getter)handle_context, NULL, "The Context that this belongs to.", NULL},
    {"_address", (getter)handle_address, NULL, NULL, NULL},
    {NULL, NULL, NULL, NULL, NULL},
};

PyTypeObject handle_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "sizevars._native.Handle",
    .tp_basicsize = sizeof(Handle),
    .tp_flags =
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_traverse = (traverseproc)handle_traverse,
    .tp_dealloc = (destructor)handle_dealloc,
    .tp_getset = handle_attributes,
};

static PyObject *context_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    PyObject *expr_class = NULL, *errors = NULL, *thread_error = NULL;
    long long fuel = 0;
    Py_ssize_t max_bytes = 0;
    int speculate = 0;
    if (!PyArg_ParseTuple(args, "O!O!OLnp", &PyType_Type, &expr_class, &PyTuple_Type, &errors, &thread_error,
                          &fuel, &max_bytes, &speculate))
        return NULL;
    if (!PyType_IsSubtype((PyTypeObject *)expr_class, &handle_type) ||
        PyTuple_GET_SIZE(errors) <= SV_ERROR_SHAPE)
        return PyErr_Format(PyExc_TypeError,
                            "expected a subclass of Handle, and an exception for each status");
    Context *self = (Context *)type->tp_alloc(type, 0);
    if (!self)
        return NULL;
    self->expr_class = Py_NewRef(expr_class);
    self->errors = Py_NewRef(errors);
    self->thread_error = Py_NewRef(thread_error);
    self->ctx =
        sv_create(&(sv_options){.fuel = fuel, .max_bytes = (size_t)max_bytes, .speculate = speculate});
    if (self->ctx)
        return (PyObject *)self;
    Py_DECREF(self);
    return PyErr_NoMemory();
}

static int context_traverse(Context *self, visitproc visit, void *arg) {
    Py_VISIT(self->expr_class);
    Py_VISIT(self->errors);
    Py_VISIT(self->thread_error);
    return 0;
}

static void context_dealloc(Context *self) {
    PyObject_GC_UnTrack(self);
    sv_destroy(self->ctx);
    Py_XDECREF(self->expr_class);
    Py_XDECREF(self->errors);
    Py_XDECREF(self->thread_error);
    Py_TYPE(self)->tp_free(self);
}

static PyTypeObject context_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "sizevars._native.Context",
    .tp_basicsize = sizeof(Context),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
    .tp_new = context_new,
    .tp_traverse = (traverseproc)context_traverse,
    .tp_dealloc = (destructor)context_dealloc,
};

/* A type takes one table of methods, and ours lie in several files. */
static bool add_methods(PyMethodDef *methods) {
    for (PyMethodDef *method = methods; method->ml_name; method++) {
        PyObject *descriptor = PyDescr_NewMethod(&context_type, method);
        bool failed = !descriptor || PyDict_SetItemString(context_type.tp_dict, method->ml_name, descriptor);
        Py_XDECREF(descriptor);
        if (failed)
            return false;
    }
    PyType_Modified(&context_type);
    return true;
}

static bool add_kinds(PyObject *module) {
    PyObject *names = PyList_New(0);
    for (sv_kind kind = 0; names && sv_kind_name(kind); kind++) {
        PyObject *name = PyUnicode_FromString(sv_kind_name(kind));
        if (!name || PyList_Append(names, name))
            Py_CLEAR(names);
        Py_XDECREF(name);
    }
    bool is_added = !PyModule_AddObjectRef(module, "kind_names", names);
    Py_XDECREF(names);
    return is_added;
}

PyMODINIT_FUNC PyInit__native(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "sizevars._native", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && !PyModule_AddType(module, &handle_type) && !PyModule_AddType(module, &context_type) &&
        !PyModule_AddStringConstant(module, "version", sv_version()) && add_methods(expression_methods) &&
        add_methods(query_methods) && add_methods(guard_methods) && add_methods(loop_methods) &&
        add_methods(tensor_methods) && add_methods(result_methods) && add_methods(problem_methods) &&
        add_methods(plan_methods) && add_kinds(module))
        return module;
    Py_XDECREF(module);
    return NULL;
}
