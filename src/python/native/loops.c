/* The methods for strides, loop fusion and kernels. */
#include "binding.h"

static PyObject *exact_stride(Context *self, const void *item) {
    return optional_result(self, ((const sv_stride *)item)->stride);
}

static PyObject *method_loop_vars(Context *self, PyObject *unused) {
    (void)unused;
    sv_list vars;
    return sv_loop_vars(scoped(self), &vars) ? raise_error(self) : list_result(self, vars);
}

static PyObject *method_strides(Context *self, PyObject *index) {
    sv_list vars;
    if (sv_loop_vars(scoped(self), &vars))
        return raise_error(self);
    sv_stride *strides = PyMem_Calloc(vars.count, sizeof *strides);
    if (!strides)
        return PyErr_NoMemory();
    PyObject *result = sv_stride_vars(scoped(self), expr_argument(self, index), vars, strides)
                           ? raise_error(self)
                           : tuple_result(self, strides, vars.count, sizeof *strides, exact_stride);
    PyMem_Free(strides);
    return result;
}

static PyObject *group_item(Context *self, const void *item) {
    return list_result(self, *(const sv_list *)item);
}

static PyObject *nest_result(Context *self, const sv_nest *nest) {
    if (!nest)
        return raise_error(self);
    return Py_BuildValue("NNNNNN", nest_handle(self, nest),
                         tuple_result(self, nest->groups, nest->count, sizeof(sv_list), group_item),
                         list_result(self, nest->vars), list_result(self, nest->sizes),
                         list_result(self, nest->indices), list_result(self, nest->old_values));
}

static PyObject *method_simplify_loops(Context *self, PyObject *args) {
    PyObject *sequence = NULL;
    int keep_innermost = 0;
    Py_ssize_t reduced = 0;
    if (!PyArg_ParseTuple(args, "Opn", &sequence, &keep_innermost, &reduced))
        return NULL;
    sv_fusion_options options = {.keep_innermost = keep_innermost, .reduced = (size_t)reduced};
    sv_list formulas = list_argument(self, sequence);
    const sv_nest *nest = PyErr_Occurred() ? NULL : sv_simplify_loops(scoped(self), formulas, &options);
    free_list(formulas);
    return nest_result(self, nest);
}

static PyObject *method_split_loop(Context *self, PyObject *args) {
    PyObject *var = NULL, *length = NULL, *sequence = NULL;
    const char *tile = NULL, *lane = NULL;
    if (!PyArg_ParseTuple(args, "OOssO", &var, &length, &tile, &lane, &sequence))
        return NULL;
    sv_list formulas = list_argument(self, sequence);
    const sv_tiles *tiles = sv_split_loop(scoped(self), expr_argument(self, var), expr_argument(self, length),
                                          tile, lane, formulas);
    free_list(formulas);
    return tiles ? Py_BuildValue("NNNNN", expr_result(self, tiles->count), list_result(self, tiles->whole),
                                 expr_result(self, tiles->tail_start), expr_result(self, tiles->tail_length),
                                 list_result(self, tiles->tail))
                 : raise_error(self);
}

static PyObject *method_enter_nest(Context *self, PyObject *nest) {
    return scope_result(self, sv_enter_nest(scoped(self), nest_argument(self, nest)));
}

static PyObject *definition_item(Context *self, const void *item) {
    const sv_definition *definition = item;
    return Py_BuildValue("NN", expr_result(self, definition->symbol), expr_result(self, definition->value));
}

PyObject *definitions_result(Context *self, sv_definitions definitions) {
    return tuple_result(self, definitions.items, definitions.count, sizeof(sv_definition), definition_item);
}

static PyObject *method_reindex(Context *self, PyObject *args) {
    PyObject *nest = NULL, *expr = NULL;
    if (!PyArg_ParseTuple(args, "OO", &nest, &expr))
        return NULL;
    return expr_result(self, sv_reindex(scoped(self), nest_argument(self, nest), expr_argument(self, expr)));
}

EXPR_TO_EXPR(precompute, sv_lookup_precomputed_size)
EXPR_TO_EXPR(expand_definitions, sv_expand_definitions)

static PyObject *method_precomputed_sizes(Context *self, PyObject *unused) {
    (void)unused;
    sv_definitions sizes;
    return sv_precomputed_sizes(scoped(self), &sizes) ? raise_error(self) : definitions_result(self, sizes);
}

static PyObject *method_offset(Context *self, PyObject *index) {
    sv_list vars;
    return sv_loop_vars(scoped(self), &vars)
               ? raise_error(self)
               : expr_result(self, sv_offset_var(self->ctx, expr_argument(self, index), vars));
}

static PyObject *kernel_result(Context *self, const sv_kernel *kernel) {
    if (!kernel)
        return raise_error(self);
    return Py_BuildValue("NNNNN", nest_result(self, kernel->nest),
                         definitions_result(self, kernel->precomputed),
                         definitions_result(self, kernel->temporaries), list_result(self, kernel->sizes),
                         list_result(self, kernel->indices));
}

/* The last `reduction_count` indices are the stores of reduced values. */
static PyObject *method_simplify_kernel(Context *self, PyObject *args) {
    PyObject *sequence = NULL;
    int keep_innermost = 0;
    Py_ssize_t reduction_count = 0, reduced = 0;
    if (!PyArg_ParseTuple(args, "Onpn", &sequence, &reduction_count, &keep_innermost, &reduced))
        return NULL;
    sv_fusion_options options = {.keep_innermost = keep_innermost, .reduced = (size_t)reduced};
    sv_list indices = list_argument(self, sequence);
    sv_access *accesses = PyMem_Calloc(indices.count, sizeof *accesses);
    if (!accesses)
        PyErr_NoMemory();
    for (size_t i = 0; accesses && i < indices.count; i++) {
        bool is_reduction = indices.count - i <= (size_t)reduction_count;
        accesses[i] = (sv_access){is_reduction ? SV_REDUCTION : SV_LOAD, indices.items[i]};
    }
    const sv_kernel *kernel =
        PyErr_Occurred() ? NULL : sv_simplify_kernel(scoped(self), accesses, indices.count, &options);
    PyMem_Free(accesses);
    free_list(indices);
    return kernel_result(self, kernel);
}

const char *name_of_pattern(sv_lane_pattern pattern) {
    static const char *const names[] = {[SV_LANES_UNIFORM] = "uniform", [SV_LANES_CONTIGUOUS] = "contiguous"};
    return names[pattern];
}

static PyObject *method_lanes(Context *self, PyObject *args) {
    PyObject *index = NULL, *var = NULL;
    long long lanes = 0;
    sv_lane_pattern pattern = SV_LANES_UNKNOWN;
    if (!PyArg_ParseTuple(args, "OOL", &index, &var, &lanes) ||
        sv_lanes(scoped(self), expr_argument(self, index), expr_argument(self, var), lanes, &pattern))
        return raise_error(self);
    return Py_BuildValue("z", name_of_pattern(pattern));
}

static PyObject *method_fits_32_bits(Context *self, PyObject *index) {
    sv_width width;
    return sv_fits_32_bits(scoped(self), expr_argument(self, index), &width) ? raise_error(self)
                                                                             : PyBool_FromLong(width.fits);
}

PyMethodDef loop_methods[] = {
    METHOD(loop_vars, METH_NOARGS, "The loop variables in scope, outermost first."),
    METHOD(strides, METH_O,
           "The exact stride of an index for each of loop_vars(), or None where it has none."),
    METHOD(lanes, METH_VARARGS,
           "'uniform', 'contiguous' or None: an index over aligned blocks of a variable."),
    METHOD(fits_32_bits, METH_O, "Whether it is proved that int32 holds every value on the way to an index."),
    METHOD(offset, METH_O, "An index where all of loop_vars() are 0."),
    METHOD(precompute, METH_O, "The size ps0, ps1, ... that stands for an expression of sizes."),
    METHOD(precomputed_sizes, METH_NOARGS, "All those in scope, oldest first, each with its value."),
    METHOD(expand_definitions, METH_O, "Puts its value for each precomputed size and temporary."),
    PRIVATE_METHOD(split_loop, METH_VARARGS),
    PRIVATE_METHOD(reindex, METH_VARARGS),
    PRIVATE_METHOD(enter_nest, METH_O),
    PRIVATE_METHOD(simplify_loops, METH_VARARGS),
    PRIVATE_METHOD(simplify_kernel, METH_VARARGS),
    END_OF_METHODS,
};
