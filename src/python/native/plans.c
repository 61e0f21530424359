/* The methods for the plan of a launch. */
#include "binding.h"

/* (lanes, block, reduced, keeps_loops, has_one_variant, sizes, their examples). The caller frees the example.
 */
static sv_plan_options options_argument(Context *self, PyObject *tuple) {
    long long lanes = 0, block = 0;
    Py_ssize_t reduced = 0;
    int keeps_loops = 0, has_one_variant = 0;
    PyObject *given_sizes = NULL, *given_values = NULL;
    if (!PyArg_ParseTuple(tuple, "LLnppOO", &lanes, &block, &reduced, &keeps_loops, &has_one_variant,
                          &given_sizes, &given_values))
        return (sv_plan_options){0};
    sv_list sizes = list_argument(self, given_sizes), values = list_argument(self, given_values);
    size_t count = sizes.count == values.count ? sizes.count : 0;
    sv_definition *example = PyMem_Calloc(count, sizeof *example);
    if (!example)
        PyErr_NoMemory();
    for (size_t i = 0; example && i < count; i++)
        example[i] = (sv_definition){sizes.items[i], values.items[i]};
    free_list(sizes);
    free_list(values);
    return (sv_plan_options){lanes,       block,           (size_t)reduced,
                             keeps_loops, has_one_variant, .example = {example, count}};
}

static PyObject *loops_result(Context *self, const sv_loops *loops) {
    if (!loops)
        return raise_error(self);
    return Py_BuildValue("NNnNNN", list_result(self, loops->vars), list_result(self, loops->sizes),
                         (Py_ssize_t)loops->reduced, list_result(self, loops->indices),
                         list_result(self, loops->old_values), list_result(self, loops->new_values));
}

static PyObject *method_split_at_divisors(Context *self, PyObject *args) {
    PyObject *sequence = NULL, *tuple = NULL;
    if (!PyArg_ParseTuple(args, "OO!", &sequence, &PyTuple_Type, &tuple))
        return NULL;
    sv_plan_options options = options_argument(self, tuple);
    sv_list formulas = list_argument(self, sequence);
    const sv_loops *loops = PyErr_Occurred() ? NULL : sv_split_at_divisors(scoped(self), formulas, &options);
    free_list(formulas);
    PyMem_Free((void *)options.example.items);
    return loops_result(self, loops);
}

static PyObject *method_test_for_natural(Context *self, PyObject *args) {
    PyObject *number = NULL, *tuple = NULL;
    if (!PyArg_ParseTuple(args, "OO!", &number, &PyTuple_Type, &tuple))
        return NULL;
    sv_plan_options options = options_argument(self, tuple);
    sv_expr *test =
        PyErr_Occurred() ? NULL : sv_test_for_natural(scoped(self), expr_argument(self, number), &options);
    PyMem_Free((void *)options.example.items);
    return expr_result(self, test);
}

static PyObject *value_item(Context *self, const void *item) {
    const sv_placed_value *value = item;
    return Py_BuildValue("NNnNNNN", expr_result(self, value->symbol), expr_result(self, value->value),
                         (Py_ssize_t)value->depth, PyBool_FromLong(value->is_uniform),
                         PyBool_FromLong(value->is_unsigned), optional_result(self, value->multiplier),
                         optional_result(self, value->shift));
}

static PyObject *access_item(Context *self, const void *item) {
    const sv_placed_access *access = item;
    return Py_BuildValue("NznN", expr_result(self, access->index), name_of_pattern(access->pattern),
                         (Py_ssize_t)access->along, PyBool_FromLong(access->start != NULL));
}

static PyObject *number_item(Context *self, const void *item) {
    (void)self;
    return PyLong_FromLongLong(*(const int64_t *)item);
}

static PyObject *text_item(Context *self, const void *item) {
    return text_result(self, *(const char *const *)item);
}

static PyObject *code_result(Context *self, const sv_plan *plan, size_t index, int language) {
    if (language < 0)
        Py_RETURN_NONE;
    const sv_variant *variant = &plan->variants[index];
    const sv_variant_code *code = sv_print_variant(self->ctx, plan, index, (sv_language)language);
    if (!code)
        return raise_error(self);
    return Py_BuildValue("NNN",
                         tuple_result(self, code->values, variant->value_count, sizeof(char *), text_item),
                         tuple_result(self, code->accesses, variant->access_count, sizeof(char *), text_item),
                         tuple_result(self, code->masks, variant->masks.count, sizeof(char *), text_item));
}

static PyObject *variant_result(Context *self, const sv_plan *plan, size_t index, int language) {
    const sv_variant *variant = &plan->variants[index];
    return Py_BuildValue(
        "NiNNNNNN", list_result(self, variant->test), variant->bits,
        tuple_result(self, variant->lanes, plan->sizes.count, sizeof(int64_t), number_item),
        list_result(self, variant->masks), definitions_result(self, variant->precomputed),
        tuple_result(self, variant->values, variant->value_count, sizeof(sv_placed_value), value_item),
        tuple_result(self, variant->accesses, variant->access_count, sizeof(sv_placed_access), access_item),
        code_result(self, plan, index, language));
}

static PyObject *plan_result(Context *self, const sv_plan *plan, int language) {
    if (!plan)
        return raise_error(self);
    PyObject *variants = PyTuple_New((Py_ssize_t)plan->count);
    for (size_t i = 0; variants && i < plan->count; i++) {
        PyObject *variant = variant_result(self, plan, i, language);
        PyTuple_SET_ITEM(variants, (Py_ssize_t)i, variant);
        if (!variant)
            Py_CLEAR(variants);
    }
    if (!variants)
        return NULL;
    return Py_BuildValue("NNNNN", loops_result(self, plan->loops), list_result(self, plan->sizes), variants,
                         definitions_result(self, plan->precomputed), expr_result(self, plan->choice));
}

/* `kinds` has a byte for each index, its sv_access_kind. */
static PyObject *method_plan_kernel(Context *self, PyObject *args) {
    PyObject *sequence = NULL, *tuple = NULL;
    const char *kinds = NULL;
    Py_ssize_t kind_count = 0;
    int language = -1;
    if (!PyArg_ParseTuple(args, "Oy#O!i", &sequence, &kinds, &kind_count, &PyTuple_Type, &tuple, &language))
        return NULL;
    sv_plan_options options = options_argument(self, tuple);
    sv_list indices = list_argument(self, sequence);
    sv_access *accesses = PyMem_Calloc(indices.count, sizeof *accesses);
    if (!accesses)
        PyErr_NoMemory();
    for (size_t i = 0; accesses && i < indices.count; i++)
        accesses[i] =
            (sv_access){i < (size_t)kind_count ? (sv_access_kind)kinds[i] : SV_LOAD, indices.items[i]};
    const sv_plan *plan =
        PyErr_Occurred() ? NULL : sv_plan_kernel(scoped(self), accesses, indices.count, &options);
    PyMem_Free(accesses);
    PyMem_Free((void *)options.example.items);
    free_list(indices);
    return plan_result(self, plan, language);
}

PyMethodDef plan_methods[] = {
    PRIVATE_METHOD(split_at_divisors, METH_VARARGS),
    PRIVATE_METHOD(test_for_natural, METH_VARARGS),
    PRIVATE_METHOD(plan_kernel, METH_VARARGS),
    END_OF_METHODS,
};
