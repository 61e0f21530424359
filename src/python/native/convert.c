/* Python objects to the library's values, and back. */
#include "binding.h"

#include <gmp.h>

/* Unlike a thread's identifier, this is never reused. */
uint64_t current_thread(void) {
    return PyThreadState_GetID(PyThreadState_Get());
}

/* To wait for the scope's end would hang a worker that its owner is waiting for. */
sv_context *scoped(Context *self) {
    if (self->open_scopes == 0 || self->scope_owner == current_thread())
        return self->ctx;
    if (!PyErr_Occurred())
        PyErr_SetString(self->thread_error,
                        "another thread has a scope open in this context; give each thread a "
                        "context of its own, or hold a lock around scopes and queries");
    return NULL;
}

static const void *pointer_of(Context *self, const Handle *handle) {
    static const char *const nouns[] = {
        [HANDLE_EXPR] = "expression", [HANDLE_TENSOR] = "tensor", [HANDLE_NEST] = "nest"};
    if (handle->context == self && handle->resets == self->resets)
        return handle->pointer;
    PyErr_Format(PyTuple_GET_ITEM(self->errors, SV_ERROR_ARGUMENT), "this %s %s", nouns[handle->kind],
                 handle->context == self ? "was made before its context was reset or compacted"
                                         : "belongs to another context");
    return NULL;
}

static bool is_handle(PyObject *object, HandleKind kind) {
    return PyObject_TypeCheck(object, &handle_type) && ((Handle *)object)->kind == kind;
}

static sv_expr *parsed(sv_context *ctx, PyObject *text) {
    const char *utf8 = NULL;
    return ctx && text && PyArg_Parse(text, "s", &utf8) ? sv_parse(ctx, utf8) : NULL;
}

static sv_expr *literal_of(Context *self, PyObject *number) {
    int overflow = 0;
    long long value = PyLong_AsLongLongAndOverflow(number, &overflow);
    if (!overflow)
        return PyErr_Occurred() ? NULL : sv_int(self->ctx, value);
    /* Python limits the length of decimal text. */
    PyObject *digits = PyNumber_ToBase(number, 16);
    sv_expr *literal = parsed(self->ctx, digits);
    Py_XDECREF(digits);
    return literal;
}

static sv_expr *converted(Context *self, PyObject *object) {
    if (is_handle(object, HANDLE_EXPR))
        return (sv_expr *)pointer_of(self, (Handle *)object);
    if (PyBool_Check(object))
        return sv_bool(self->ctx, object == Py_True);
    if (PyLong_Check(object))
        return literal_of(self, object);
    if (PyUnicode_Check(object))
        return parsed(scoped(self), object);
    PyErr_Format(PyExc_TypeError, "expected an Expr, an int or a str, but got %s", Py_TYPE(object)->tp_name);
    return NULL;
}

sv_expr *expr_argument(Context *self, PyObject *object) {
    sv_expr *expr = PyErr_Occurred() ? NULL : converted(self, object);
    if (!expr)
        raise_error(self);
    return expr;
}

sv_expr *optional_argument(Context *self, PyObject *object) {
    return object == Py_None ? NULL : expr_argument(self, object);
}

const sv_tensor *tensor_argument(Context *self, PyObject *object) {
    if (PyErr_Occurred())
        return NULL;
    if (is_handle(object, HANDLE_TENSOR))
        return pointer_of(self, (Handle *)object);
    PyErr_Format(PyExc_TypeError, "expected a Tensor, but got %s", Py_TYPE(object)->tp_name);
    return NULL;
}

/* A tuple or list runs no Python code as it is read, so nothing can reset the context half way. */
sv_list list_argument(Context *self, PyObject *sequence) {
    if (!PyErr_Occurred() && !PyTuple_Check(sequence) && !PyList_Check(sequence))
        PyErr_Format(PyExc_TypeError, "expected a list or tuple, but got %s", Py_TYPE(sequence)->tp_name);
    if (PyErr_Occurred())
        return (sv_list){NULL, 0};
    size_t count = (size_t)PySequence_Fast_GET_SIZE(sequence);
    sv_expr **items = PyMem_Calloc(count, sizeof(sv_expr *));
    if (!items) {
        PyErr_NoMemory();
        return (sv_list){NULL, 0};
    }
    for (size_t i = 0; i < count && !PyErr_Occurred(); i++)
        items[i] = expr_argument(self, PySequence_Fast_GET_ITEM(sequence, i));
    return (sv_list){items, count};
}

void free_list(sv_list list) {
    PyMem_Free((void *)list.items);
}

sv_binding *bindings_argument(Context *self, PyObject *dict, size_t *count) {
    *count = 0;
    sv_binding *bindings = PyMem_Calloc((size_t)PyDict_Size(dict), sizeof *bindings);
    if (!bindings)
        return (sv_binding *)PyErr_NoMemory();
    PyObject *symbol = NULL, *value = NULL;
    for (Py_ssize_t position = 0; !PyErr_Occurred() && PyDict_Next(dict, &position, &symbol, &value);) {
        sv_binding *binding = &bindings[(*count)++];
        binding->symbol = expr_argument(self, symbol);
        if (!sv_int_value(expr_argument(self, value), &binding->value) && !PyErr_Occurred())
            PyErr_Format(PyTuple_GET_ITEM(self->errors, SV_ERROR_ARGUMENT), "%R is not an int of 64 bits",
                         value);
    }
    return bindings;
}

PyObject *raise_error(Context *self) {
    if (PyErr_Occurred())
        return NULL;
    const sv_error *error = sv_last_error(self->ctx);
    PyObject *class = PyTuple_GET_ITEM(self->errors, error->status);
    PyObject *message = PyUnicode_DecodeUTF8(error->message, (Py_ssize_t)strlen(error->message), "replace");
    PyObject *exception = PyObject_CallFunction(class, "Nn", message, (Py_ssize_t)error->offset);
    if (exception)
        PyErr_SetObject(class, exception);
    Py_XDECREF(exception);
    return NULL;
}

static PyObject *new_handle(Context *self, HandleKind kind, const void *pointer) {
    if (!pointer || PyErr_Occurred())
        return raise_error(self);
    size_t resets = self->resets;
    PyTypeObject *type = kind == HANDLE_EXPR ? (PyTypeObject *)self->expr_class : &handle_type;
    Handle *handle = (Handle *)type->tp_alloc(type, 0);
    if (!handle)
        return NULL;
    Py_INCREF(self);
    handle->context = self;
    handle->resets = resets;
    handle->pointer = pointer;
    handle->kind = kind;
    return (PyObject *)handle;
}

PyObject *expr_result(Context *self, sv_expr *expr) {
    return new_handle(self, HANDLE_EXPR, expr);
}

PyObject *tensor_result(Context *self, const sv_tensor *tensor) {
    return new_handle(self, HANDLE_TENSOR, tensor);
}

PyObject *nest_handle(Context *self, const sv_nest *nest) {
    return new_handle(self, HANDLE_NEST, nest);
}

const sv_nest *nest_argument(Context *self, PyObject *object) {
    if (is_handle(object, HANDLE_NEST))
        return pointer_of(self, (Handle *)object);
    PyErr_SetString(PyExc_TypeError, "expected a nest");
    return NULL;
}

PyObject *text_result(Context *self, const char *text) {
    return text && !PyErr_Occurred() ? PyUnicode_FromString(text) : raise_error(self);
}

PyObject *status_result(Context *self, sv_status status) {
    return status || PyErr_Occurred() ? raise_error(self) : Py_NewRef(Py_None);
}

PyObject *optional_result(Context *self, sv_expr *expr) {
    return expr ? expr_result(self, expr) : status_result(self, SV_OK);
}

/* Python limits the length of decimal text, and not that of hexadecimal. */
static PyObject *int_of_digits(const char *decimal) {
    mpz_t value;
    mpz_init_set_str(value, decimal, 10);
    char hexadecimal[SV_MAX_BITS / 4 + sizeof "-1"];
    mpz_get_str(hexadecimal, 16, value);
    mpz_clear(value);
    return PyLong_FromString(hexadecimal, NULL, 16);
}

PyObject *int_result(Context *self, sv_expr *literal) {
    int64_t value = 0;
    if (!literal || PyErr_Occurred())
        return status_result(self, SV_OK);
    if (sv_int_value(literal, &value))
        return PyLong_FromLongLong(value);
    const char *digits = sv_print(self->ctx, literal);
    return digits ? int_of_digits(digits) : raise_error(self);
}

PyObject *tuple_result(Context *self, const void *items, size_t count, size_t size,
                       PyObject *(*convert)(Context *self, const void *item)) {
    PyObject *tuple = PyErr_Occurred() ? NULL : PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) {
        PyObject *item = convert(self, (const char *)items + i * size);
        if (item)
            PyTuple_SET_ITEM(tuple, i, item);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *expr_item(Context *self, const void *item) {
    return expr_result(self, *(sv_expr *const *)item);
}

PyObject *list_result(Context *self, sv_list exprs) {
    return tuple_result(self, exprs.items, exprs.count, sizeof(sv_expr *), expr_item);
}
