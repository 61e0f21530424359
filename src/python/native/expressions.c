/* The methods that build, read, inspect and print expressions. */
#include "binding.h"

static PyObject *method_expr(Context *self, PyObject *value) {
    return expr_result(self, expr_argument(self, value));
}

static PyObject *method_symbol(Context *self, PyObject *args) {
    const char *name = NULL;
    return PyArg_ParseTuple(args, "s", &name) ? expr_result(self, sv_symbol(self->ctx, name)) : NULL;
}

static PyObject *method_build(Context *self, PyObject *args) {
    int kind = 0;
    PyObject *sequence = NULL;
    if (!PyArg_ParseTuple(args, "iO", &kind, &sequence))
        return NULL;
    sv_list operands = list_argument(self, sequence);
    PyObject *result = expr_result(self, sv_build(self->ctx, (sv_kind)kind, operands.items, operands.count));
    free_list(operands);
    return result;
}

static PyObject *method_parse(Context *self, PyObject *args) {
    const char *text = NULL;
    int language = 0;
    if (!PyArg_ParseTuple(args, "si", &text, &language))
        return NULL;
    sv_expr *expr =
        sv_set_source_language(self->ctx, (sv_language)language) ? NULL : sv_parse(scoped(self), text);
    (void)sv_set_source_language(self->ctx, SV_PYTHON);
    return expr_result(self, expr);
}

static PyObject *method_kind(Context *self, PyObject *object) {
    sv_expr *expr = expr_argument(self, object);
    return expr ? PyLong_FromLong(sv_kind_of(expr)) : NULL;
}

static PyObject *method_is_condition(Context *self, PyObject *object) {
    sv_expr *expr = expr_argument(self, object);
    return expr ? PyBool_FromLong(sv_is_condition(expr)) : NULL;
}

static PyObject *method_operands(Context *self, PyObject *object) {
    sv_expr *expr = expr_argument(self, object);
    PyObject *tuple = expr ? PyTuple_New((Py_ssize_t)sv_operand_count(expr)) : NULL;
    for (size_t i = 0; tuple && i < sv_operand_count(expr); i++) {
        PyObject *operand = expr_result(self, sv_operand(expr, i));
        if (operand)
            PyTuple_SET_ITEM(tuple, i, operand);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *method_value(Context *self, PyObject *object) {
    sv_expr *expr = expr_argument(self, object);
    return int_result(self, sv_kind_of(expr) == SV_INT ? expr : NULL);
}

static PyObject *method_symbols(Context *self, PyObject *expr) {
    sv_list symbols;
    return sv_symbols_of(self->ctx, expr_argument(self, expr), &symbols) ? raise_error(self)
                                                                         : list_result(self, symbols);
}

static PyObject *method_substitute(Context *self, PyObject *args) {
    PyObject *expr = NULL, *keys = NULL, *values = NULL;
    if (!PyArg_ParseTuple(args, "OOO", &expr, &keys, &values))
        return NULL;
    sv_list from = list_argument(self, keys), to = list_argument(self, values);
    size_t count = Py_MIN(from.count, to.count);
    sv_expr *result = sv_substitute(self->ctx, expr_argument(self, expr), from.items, to.items, count);
    free_list(from);
    free_list(to);
    return expr_result(self, result);
}

static PyObject *method_evaluate(Context *self, PyObject *args) {
    PyObject *expr = NULL, *values = NULL;
    if (!PyArg_ParseTuple(args, "OO!", &expr, &PyDict_Type, &values))
        return NULL;
    size_t count = 0;
    int64_t value = 0;
    sv_binding *bindings = bindings_argument(self, values, &count);
    sv_status status = sv_evaluate(self->ctx, expr_argument(self, expr), bindings, count, &value);
    PyMem_Free(bindings);
    return status ? raise_error(self) : PyLong_FromLongLong(value);
}

static PyObject *method_cost(Context *self, PyObject *sequence) {
    sv_cost cost;
    sv_list exprs = list_argument(self, sequence);
    bool failed = PyErr_Occurred() || sv_cost_of(self->ctx, exprs.items, exprs.count, &cost);
    free_list(exprs);
    return failed ? raise_error(self)
                  : Py_BuildValue("nn", (Py_ssize_t)cost.hard, (Py_ssize_t)cost.operations);
}

static PyObject *method_print(Context *self, PyObject *expr) {
    return text_result(self, sv_print(self->ctx, expr_argument(self, expr)));
}

static PyObject *method_print_as(Context *self, PyObject *args) {
    PyObject *object = NULL;
    int language = 0, uses_facts = 0;
    if (!PyArg_ParseTuple(args, "Oip", &object, &language, &uses_facts))
        return NULL;
    sv_expr *expr = expr_argument(self, object);
    return text_result(self, uses_facts ? sv_print_as(scoped(self), expr, (sv_language)language)
                                        : sv_print_without_facts(scoped(self), expr, (sv_language)language));
}

static PyObject *method_name_in(Context *self, PyObject *args) {
    const char *name = NULL;
    int language = 0;
    if (!PyArg_ParseTuple(args, "si", &name, &language))
        return NULL;
    return text_result(self, sv_name_in(self->ctx, name, (sv_language)language));
}

static PyObject *method_preamble(Context *self, PyObject *args) {
    (void)self;
    int language = 0;
    return PyArg_ParseTuple(args, "i", &language) ? Py_BuildValue("z", sv_preamble((sv_language)language))
                                                  : NULL;
}

PyMethodDef expression_methods[] = {
    METHOD(expr, METH_O, "The Expr for an int, a bool or a text."),
    METHOD(symbol, METH_VARARGS,
           "The symbol with this name. Until it is declared it stands for any integer."),
    METHOD(build, METH_VARARGS, "The operation of a Kind on a list of operands."),
    PRIVATE_METHOD(parse, METH_VARARGS),
    PRIVATE_METHOD(kind, METH_O),
    PRIVATE_METHOD(is_condition, METH_O),
    PRIVATE_METHOD(operands, METH_O),
    PRIVATE_METHOD(value, METH_O),
    PRIVATE_METHOD(symbols, METH_O),
    PRIVATE_METHOD(substitute, METH_VARARGS),
    PRIVATE_METHOD(evaluate, METH_VARARGS),
    PRIVATE_METHOD(cost, METH_O),
    PRIVATE_METHOD(print, METH_O),
    PRIVATE_METHOD(print_as, METH_VARARGS),
    PRIVATE_METHOD(name_in, METH_VARARGS),
    PRIVATE_METHOD(preamble, METH_VARARGS),
    END_OF_METHODS,
};
