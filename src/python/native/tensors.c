/* The methods for tensors and prologues. A view takes the tensor as its first argument. */
#include "binding.h"

typedef long long Dim;

/* Ends a call that took these lists. */
static PyObject *finish_with_lists(Context *self, const sv_tensor *tensor, sv_list first, sv_list second) {
    free_list(first);
    free_list(second);
    return tensor_result(self, tensor);
}

static const sv_list no_list = {NULL, 0};

static PyObject *method_input(Context *self, PyObject *args) {
    const char *name = NULL;
    PyObject *size_objects = NULL, *stride_objects = NULL;
    if (!PyArg_ParseTuple(args, "sOO", &name, &size_objects, &stride_objects))
        return NULL;
    bool is_contiguous = stride_objects == Py_None;
    sv_list sizes = list_argument(self, size_objects);
    sv_list strides = is_contiguous ? no_list : list_argument(self, stride_objects);
    const sv_tensor *input =
        PyErr_Occurred() ? NULL : sv_input(scoped(self), name, sizes, is_contiguous ? NULL : &strides);
    return finish_with_lists(self, input, sizes, strides);
}

static PyObject *resized(Context *self, PyObject *args,
                         const sv_tensor *(*view)(sv_context *, const sv_tensor *, sv_list)) {
    PyObject *tensor = NULL, *sequence = NULL;
    if (!PyArg_ParseTuple(args, "OO", &tensor, &sequence))
        return NULL;
    sv_list sizes = list_argument(self, sequence);
    return finish_with_lists(self, view(scoped(self), tensor_argument(self, tensor), sizes), sizes, no_list);
}

static PyObject *on_dim(Context *self, PyObject *args,
                        const sv_tensor *(*view)(sv_context *, const sv_tensor *, int64_t)) {
    PyObject *tensor = NULL;
    Dim dim = 0;
    if (!PyArg_ParseTuple(args, "OL", &tensor, &dim))
        return NULL;
    return tensor_result(self, view(scoped(self), tensor_argument(self, tensor), dim));
}

static PyObject *on_two_dims(Context *self, PyObject *args,
                             const sv_tensor *(*view)(sv_context *, const sv_tensor *, int64_t, int64_t)) {
    PyObject *tensor = NULL;
    Dim a = 0, b = 0;
    if (!PyArg_ParseTuple(args, "OLL", &tensor, &a, &b))
        return NULL;
    return tensor_result(self, view(scoped(self), tensor_argument(self, tensor), a, b));
}

#define VIEW(name, signature)                                                                                \
    static PyObject *method_##name(Context *self, PyObject *args) {                                          \
        return signature(self, args, sv_##name);                                                             \
    }

VIEW(view, resized)
VIEW(reshape, resized)
VIEW(expand, resized)
VIEW(squeeze, on_dim)
VIEW(unsqueeze, on_dim)
VIEW(flatten, on_two_dims)
VIEW(transpose, on_two_dims)

static PyObject *method_slice(Context *self, PyObject *args) {
    PyObject *tensor = NULL, *start = NULL, *end = NULL, *step = NULL;
    Dim dim = 0;
    if (!PyArg_ParseTuple(args, "OLOOO", &tensor, &dim, &start, &end, &step))
        return NULL;
    return tensor_result(self, sv_slice(scoped(self), tensor_argument(self, tensor), dim,
                                        expr_argument(self, start), expr_argument(self, end),
                                        expr_argument(self, step)));
}

static PyObject *method_select(Context *self, PyObject *args) {
    PyObject *tensor = NULL, *index = NULL;
    Dim dim = 0;
    if (!PyArg_ParseTuple(args, "OLO", &tensor, &dim, &index))
        return NULL;
    return tensor_result(
        self, sv_select(scoped(self), tensor_argument(self, tensor), dim, expr_argument(self, index)));
}

static PyObject *method_unfold(Context *self, PyObject *args) {
    PyObject *tensor = NULL, *size = NULL, *step = NULL;
    Dim dim = 0;
    if (!PyArg_ParseTuple(args, "OLOO", &tensor, &dim, &size, &step))
        return NULL;
    return tensor_result(self, sv_unfold(scoped(self), tensor_argument(self, tensor), dim,
                                         expr_argument(self, size), expr_argument(self, step)));
}

static PyObject *method_diagonal(Context *self, PyObject *args) {
    PyObject *tensor = NULL, *offset = NULL;
    Dim a = 0, b = 0;
    if (!PyArg_ParseTuple(args, "OOLL", &tensor, &offset, &a, &b))
        return NULL;
    return tensor_result(
        self, sv_diagonal(scoped(self), tensor_argument(self, tensor), expr_argument(self, offset), a, b));
}

static PyObject *method_as_strided(Context *self, PyObject *args) {
    PyObject *tensor = NULL, *size_objects = NULL, *stride_objects = NULL, *offset_object = NULL;
    if (!PyArg_ParseTuple(args, "OOOO", &tensor, &size_objects, &stride_objects, &offset_object))
        return NULL;
    sv_list sizes = list_argument(self, size_objects), strides = list_argument(self, stride_objects);
    sv_expr *offset = expr_argument(self, offset_object);
    const sv_tensor *view =
        sv_as_strided(scoped(self), tensor_argument(self, tensor), sizes, strides, offset);
    return finish_with_lists(self, view, sizes, strides);
}

static PyObject *method_broadcast(Context *self, PyObject *args) {
    PyObject *a = NULL, *b = NULL;
    if (!PyArg_ParseTuple(args, "OO", &a, &b))
        return NULL;
    const sv_tensor *operands[] = {tensor_argument(self, a), tensor_argument(self, b)};
    return tensor_result(self, sv_broadcast(scoped(self), operands, 2));
}

static PyObject *method_layout(Context *self, PyObject *tensor) {
    const sv_layout *layout = sv_layout_of(tensor_argument(self, tensor));
    if (PyErr_Occurred() || !scoped(self))
        return NULL;
    if (!layout)
        return PyErr_Format(PyTuple_GET_ITEM(self->errors, SV_ERROR_ARGUMENT),
                            "the scope of this tensor has been popped");
    return Py_BuildValue("NNNN", list_result(self, layout->sizes), list_result(self, layout->strides),
                         expr_result(self, layout->offset), PyBool_FromLong(layout->copy));
}

static PyObject *at_index(Context *self, PyObject *args,
                          sv_expr *(*call)(sv_context *, const sv_tensor *, sv_list)) {
    PyObject *tensor = NULL, *sequence = NULL;
    if (!PyArg_ParseTuple(args, "OO", &tensor, &sequence))
        return NULL;
    sv_list index = list_argument(self, sequence);
    sv_expr *result = call(scoped(self), tensor_argument(self, tensor), index);
    free_list(index);
    return expr_result(self, result);
}

static PyObject *method_element(Context *self, PyObject *args) {
    return at_index(self, args, sv_element);
}

static PyObject *method_is_inside(Context *self, PyObject *args) {
    return at_index(self, args, sv_is_inside);
}

static PyObject *method_output(Context *self, PyObject *sequence) {
    sv_list sizes = list_argument(self, sequence);
    PyObject *result = PyErr_Occurred() ? NULL : status_result(self, sv_output(scoped(self), sizes));
    free_list(sizes);
    return result;
}

static PyObject *method_invert(Context *self, PyObject *args) {
    PyObject *view = NULL, *base = NULL, *sequence = NULL;
    if (!PyArg_ParseTuple(args, "OOO", &view, &base, &sequence))
        return NULL;
    sv_list index = list_argument(self, sequence);
    sv_inverse inverse;
    sv_status status = sv_invert_view(scoped(self), tensor_argument(self, view), tensor_argument(self, base),
                                      index, &inverse);
    free_list(index);
    return status ? raise_error(self)
                  : Py_BuildValue("NN", list_result(self, inverse.index), expr_result(self, inverse.is_held));
}

static PyObject *method_name_tensor(Context *self, PyObject *args) {
    const char *name = NULL;
    PyObject *tensor = NULL;
    if (!PyArg_ParseTuple(args, "sO", &name, &tensor))
        return NULL;
    return tensor_result(self, sv_name_tensor(scoped(self), name, tensor_argument(self, tensor)));
}

static PyObject *method_find_tensor(Context *self, PyObject *args) {
    const char *name = NULL;
    return PyArg_ParseTuple(args, "s", &name) ? tensor_result(self, sv_find_tensor(scoped(self), name))
                                              : NULL;
}

static PyObject *method_random_seed(Context *self, PyObject *unused) {
    (void)unused;
    return expr_result(self, sv_random_seed(scoped(self)));
}

static PyObject *method_prologue(Context *self, PyObject *args) {
    int language = 0, statements_only = 0, lazy = 0;
    const char *function = NULL;
    PyObject *given = NULL;
    if (!PyArg_ParseTuple(args, "izppO", &language, &function, &statements_only, &lazy, &given))
        return NULL;
    sv_list sizes = list_argument(self, given);
    sv_prologue_options options = {.language = (sv_language)language,
                                   .function = function,
                                   .statements_only = statements_only,
                                   .lazy = lazy,
                                   .given_sizes = sizes.count ? &sizes : NULL};
    PyObject *text = PyErr_Occurred() ? NULL : text_result(self, sv_prologue(scoped(self), &options));
    free_list(sizes);
    return text;
}

PyMethodDef tensor_methods[] = {
    PRIVATE_METHOD(input, METH_VARARGS),
    PRIVATE_METHOD(view, METH_VARARGS),
    PRIVATE_METHOD(reshape, METH_VARARGS),
    PRIVATE_METHOD(expand, METH_VARARGS),
    PRIVATE_METHOD(squeeze, METH_VARARGS),
    PRIVATE_METHOD(unsqueeze, METH_VARARGS),
    PRIVATE_METHOD(flatten, METH_VARARGS),
    PRIVATE_METHOD(transpose, METH_VARARGS),
    PRIVATE_METHOD(slice, METH_VARARGS),
    PRIVATE_METHOD(select, METH_VARARGS),
    PRIVATE_METHOD(unfold, METH_VARARGS),
    PRIVATE_METHOD(diagonal, METH_VARARGS),
    PRIVATE_METHOD(as_strided, METH_VARARGS),
    PRIVATE_METHOD(broadcast, METH_VARARGS),
    PRIVATE_METHOD(layout, METH_O),
    PRIVATE_METHOD(element, METH_VARARGS),
    PRIVATE_METHOD(is_inside, METH_VARARGS),
    METHOD(output, METH_O, "Adds a shape, a list of sizes, to those that the prologue returns."),
    METHOD(random_seed, METH_NOARGS, "Declares `seed`, which the prologue draws at random for each call."),
    PRIVATE_METHOD(invert, METH_VARARGS),
    PRIVATE_METHOD(name_tensor, METH_VARARGS),
    PRIVATE_METHOD(find_tensor, METH_VARARGS),
    PRIVATE_METHOD(prologue, METH_VARARGS),
    END_OF_METHODS,
};
