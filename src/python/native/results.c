/* The methods that give new tensors, and the sources of their elements. */
#include "binding.h"

enum { MOST_ARGUMENTS = 8 };

/* The arguments of one call, by kind and in the order given. */
typedef struct {
    const sv_tensor **tensors;
    size_t tensor_count;
    int64_t numbers[MOST_ARGUMENTS];
    sv_dims dims;
    sv_expr *exprs[MOST_ARGUMENTS];
    sv_list lists[MOST_ARGUMENTS];
} Arguments;

static void read_dims(PyObject *tuple, Arguments *given) {
    size_t count = (size_t)PyTuple_GET_SIZE(tuple);
    int64_t *dims = PyMem_Calloc(count, sizeof *dims);
    given->dims = (sv_dims){dims, dims ? count : 0};
    if (!dims)
        PyErr_NoMemory();
    for (size_t i = 0; i < given->dims.count && !PyErr_Occurred(); i++)
        dims[i] = PyLong_AsLongLong(PyTuple_GET_ITEM(tuple, i));
}

/* The first argument is a tuple of tensors. For the others, n is an int, e an expression, E a list of those
 * and D a tuple of ints. Dimensions come first, as reading an int may run Python code. */
static bool read_arguments(Context *self, PyObject *args, const char *signature, Arguments *given) {
    *given = (Arguments){0};
    if ((size_t)PyTuple_GET_SIZE(args) != strlen(signature) + 1 || !PyTuple_Check(PyTuple_GET_ITEM(args, 0)))
        return PyErr_Format(PyExc_TypeError, "expected a tuple of tensors, and %zu more", strlen(signature));
    size_t numbers = 0, exprs = 0, lists = 0;
    for (size_t k = 0; signature[k] && !PyErr_Occurred(); k++) {
        PyObject *argument = PyTuple_GET_ITEM(args, k + 1);
        if (signature[k] == 'n')
            given->numbers[numbers++] = PyLong_AsLongLong(argument);
        else if (signature[k] == 'e')
            given->exprs[exprs++] = expr_argument(self, argument);
        else if (signature[k] == 'E')
            given->lists[lists++] = list_argument(self, argument);
        else if (PyTuple_Check(argument))
            read_dims(argument, given);
        else
            PyErr_SetString(PyExc_TypeError, "expected a tuple of dimensions");
    }
    PyObject *tensors = PyTuple_GET_ITEM(args, 0);
    given->tensor_count = (size_t)PyTuple_GET_SIZE(tensors);
    given->tensors = PyMem_Calloc(given->tensor_count + 2, sizeof(sv_tensor *));
    if (!given->tensors)
        return PyErr_NoMemory();
    for (size_t i = 0; i < given->tensor_count; i++)
        given->tensors[i] = tensor_argument(self, PyTuple_GET_ITEM(tensors, i));
    return !PyErr_Occurred();
}

/* Returns `result`. */
static PyObject *finish(Arguments *given, PyObject *result) {
    PyMem_Free((void *)given->tensors);
    PyMem_Free((void *)given->dims.items);
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        free_list(given->lists[i]);
    return result;
}

#define OPERATION(name, signature, ...)                                                                      \
    static PyObject *method_##name(Context *self, PyObject *args) {                                          \
        Arguments a;                                                                                         \
        bool is_read = read_arguments(self, args, signature, &a);                                            \
        return finish(&a, is_read ? tensor_result(self, sv_##name(scoped(self), __VA_ARGS__)) : NULL);       \
    }
#define WINDOW(...)                                                                                          \
    &(sv_window) {                                                                                           \
        .stride = a.lists[0], .padding = a.lists[1], .dilation = a.lists[2], __VA_ARGS__                     \
    }

OPERATION(permute, "D", a.tensors[0], a.dims)
OPERATION(broadcast_any, "", a.tensors, a.tensor_count)
OPERATION(expand_any, "E", a.tensors[0], a.lists[0])
OPERATION(empty, "E", a.lists[0])
OPERATION(cat, "n", a.tensors, a.tensor_count, a.numbers[0])
OPERATION(pad, "nE", a.tensors[0], a.lists[0], (sv_pad_mode)a.numbers[0])
OPERATION(flip, "D", a.tensors[0], a.dims)
OPERATION(python_slice, "neee", a.tensors[0], a.numbers[0], a.exprs[0], a.exprs[1], a.exprs[2])
OPERATION(tile, "E", a.tensors[0], a.lists[0])
OPERATION(sum, "Dn", a.tensors[0], a.dims, a.numbers[0])
OPERATION(amax, "Dn", a.tensors[0], a.dims, a.numbers[0])
OPERATION(matmul, "", a.tensors[0], a.tensors[1])
OPERATION(conv, "EEEe", a.tensors[0], a.tensors[1], WINDOW(.groups = sv_given(a.exprs[0])))
OPERATION(conv_transpose, "EEEEe", a.tensors[0], a.tensors[1],
          WINDOW(.output_padding = a.lists[3], .groups = sv_given(a.exprs[0])))
OPERATION(pool, "EEEEe", a.tensors[0], a.lists[3], WINDOW(.ceil_mode = sv_given(a.exprs[0])))
OPERATION(resize, "E", a.tensors[0], a.lists[0])
OPERATION(gather, "n", a.tensors[0], a.numbers[0], a.tensors[1])
OPERATION(index_select, "n", a.tensors[0], a.numbers[0], a.tensors[1])
OPERATION(embedding, "", a.tensors[0], a.tensors[1])

static PyObject *tensor_item(Context *self, const void *item) {
    return tensor_result(self, *(const sv_tensor *const *)item);
}

static PyObject *split(Context *self, const Arguments *a) {
    const sv_tensor **pieces = PyMem_Calloc(a->lists[0].count, sizeof(sv_tensor *));
    if (!pieces)
        return PyErr_NoMemory();
    PyObject *result =
        sv_split(scoped(self), a->tensors[0], a->lists[0], a->numbers[0], pieces)
            ? raise_error(self)
            : tuple_result(self, (void *)pieces, a->lists[0].count, sizeof(sv_tensor *), tensor_item);
    PyMem_Free((void *)pieces);
    return result;
}

static PyObject *method_split(Context *self, PyObject *args) {
    Arguments a;
    return finish(&a, read_arguments(self, args, "nE", &a) ? split(self, &a) : NULL);
}

static PyObject *source_item(Context *self, const void *item) {
    const sv_source *source = item;
    return Py_BuildValue("NzNN", tensor_result(self, source->tensor), source->name,
                         expr_result(self, source->offset), expr_result(self, source->mask));
}

static PyObject *method_sources(Context *self, PyObject *args) {
    Arguments a;
    sv_sources sources;
    bool is_found = read_arguments(self, args, "E", &a) &&
                    sv_sources_of(scoped(self), a.tensors[0], a.lists[0], &sources) == SV_OK;
    return finish(&a, is_found
                          ? tuple_result(self, sources.items, sources.count, sizeof(sv_source), source_item)
                          : raise_error(self));
}

PyMethodDef result_methods[] = {
    PRIVATE_METHOD(permute, METH_VARARGS),    PRIVATE_METHOD(broadcast_any, METH_VARARGS),
    PRIVATE_METHOD(expand_any, METH_VARARGS), PRIVATE_METHOD(empty, METH_VARARGS),
    PRIVATE_METHOD(cat, METH_VARARGS),        PRIVATE_METHOD(pad, METH_VARARGS),
    PRIVATE_METHOD(flip, METH_VARARGS),       PRIVATE_METHOD(python_slice, METH_VARARGS),
    PRIVATE_METHOD(tile, METH_VARARGS),       PRIVATE_METHOD(sum, METH_VARARGS),
    PRIVATE_METHOD(amax, METH_VARARGS),       PRIVATE_METHOD(matmul, METH_VARARGS),
    PRIVATE_METHOD(conv, METH_VARARGS),       PRIVATE_METHOD(conv_transpose, METH_VARARGS),
    PRIVATE_METHOD(pool, METH_VARARGS),       PRIVATE_METHOD(resize, METH_VARARGS),
    PRIVATE_METHOD(gather, METH_VARARGS),     PRIVATE_METHOD(index_select, METH_VARARGS),
    PRIVATE_METHOD(embedding, METH_VARARGS),  PRIVATE_METHOD(split, METH_VARARGS),
    PRIVATE_METHOD(sources, METH_VARARGS),    END_OF_METHODS,
};
