/* The methods for declarations, facts, scopes and queries. */
#include "binding.h"

static PyObject *method_declare(Context *self, PyObject *args) {
    const char *name = NULL;
    int kind = 0;
    PyObject *hint = NULL, *lo = NULL, *hi = NULL, *extent = NULL;
    if (!PyArg_ParseTuple(args, "siOOOO", &name, &kind, &hint, &lo, &hi, &extent))
        return NULL;
    sv_declaration declaration = {.kind = (sv_symbol_kind)kind};
    declaration.example.value = optional_argument(self, hint);
    declaration.least.value = optional_argument(self, lo);
    declaration.most.value = optional_argument(self, hi);
    declaration.extent = optional_argument(self, extent);
    return PyErr_Occurred() ? NULL : expr_result(self, sv_declare(scoped(self), name, &declaration));
}

static PyObject *method_declare_table(Context *self, PyObject *args) {
    const char *name = NULL;
    PyObject *length = NULL, *lo = NULL, *hi = NULL;
    int is_sorted = 0, is_distinct = 0;
    if (!PyArg_ParseTuple(args, "sOOOpp", &name, &length, &lo, &hi, &is_sorted, &is_distinct))
        return NULL;
    sv_declaration table = {.kind = SV_TABLE_SYMBOL, .is_sorted = is_sorted, .is_distinct = is_distinct};
    table.length = expr_argument(self, length);
    table.least.value = optional_argument(self, lo);
    table.most.value = optional_argument(self, hi);
    return PyErr_Occurred() ? NULL : expr_result(self, sv_declare(scoped(self), name, &table));
}

static PyObject *method_let(Context *self, PyObject *args) {
    const char *name = NULL;
    PyObject *value = NULL;
    if (!PyArg_ParseTuple(args, "sO", &name, &value))
        return NULL;
    return expr_result(self, sv_let(scoped(self), name, expr_argument(self, value)));
}

static PyObject *method_let_function(Context *self, PyObject *args) {
    const char *name = NULL, *body = NULL;
    PyObject *parameters = NULL;
    if (!PyArg_ParseTuple(args, "sO!s", &name, &PyTuple_Type, &parameters, &body))
        return NULL;
    size_t count = (size_t)PyTuple_GET_SIZE(parameters);
    const char **names = PyMem_Calloc(count, sizeof *names);
    if (!names)
        return PyErr_NoMemory();
    for (size_t i = 0; i < count && PyArg_Parse(PyTuple_GET_ITEM(parameters, i), "s", &names[i]);)
        i++;
    PyObject *result =
        PyErr_Occurred()
            ? NULL
            : status_result(self, sv_let_function(scoped(self), name, (sv_names){names, count}, body));
    PyMem_Free((void *)names);
    return result;
}

static PyObject *method_with_names(Context *self, PyObject *args) {
    PyObject *query = NULL, *answer = NULL;
    if (!PyArg_ParseTuple(args, "OO", &query, &answer))
        return NULL;
    return expr_result(self,
                       sv_with_names(scoped(self), expr_argument(self, query), expr_argument(self, answer)));
}

static PyObject *method_assume(Context *self, PyObject *condition) {
    return status_result(self, sv_assume(scoped(self), expr_argument(self, condition)));
}

static PyObject *method_mask(Context *self, PyObject *condition) {
    return status_result(self, sv_mask(scoped(self), expr_argument(self, condition)));
}

PyObject *scope_result(Context *self, sv_status opened) {
    if (opened != SV_OK)
        return raise_error(self);
    self->open_scopes++;
    self->scope_owner = current_thread();
    Py_RETURN_NONE;
}

static PyObject *method_push(Context *self, PyObject *unused) {
    (void)unused;
    return scope_result(self, sv_push(scoped(self)));
}

static PyObject *closed_scope(Context *self, sv_status closed) {
    self->open_scopes -= closed == SV_OK;
    return status_result(self, closed);
}

static PyObject *method_pop(Context *self, PyObject *unused) {
    (void)unused;
    return closed_scope(self, sv_pop(scoped(self)));
}

static PyObject *method_rollback(Context *self, PyObject *unused) {
    (void)unused;
    return closed_scope(self, sv_rollback(scoped(self)));
}

static PyObject *method_set_width(Context *self, PyObject *args) {
    int width = 0;
    if (!PyArg_ParseTuple(args, "i", &width))
        return NULL;
    return status_result(self, sv_set_index_width(scoped(self), (sv_index_width)width));
}

static PyObject *method_reset(Context *self, PyObject *unused) {
    (void)unused;
    if (!scoped(self))
        return NULL;
    self->resets++;
    self->open_scopes = 0;
    sv_reset(self->ctx);
    Py_RETURN_NONE;
}

static PyObject *method_compact(Context *self, PyObject *unused) {
    (void)unused;
    sv_status status = sv_compact(scoped(self));
    self->resets += status == SV_OK;
    return status_result(self, status);
}

static PyObject *method_bytes_held(Context *self, PyObject *unused) {
    (void)unused;
    return PyLong_FromSize_t(sv_bytes_held(self->ctx));
}

static PyObject *method_ran_out_of_fuel(Context *self, PyObject *unused) {
    (void)unused;
    return PyBool_FromLong(sv_ran_out_of_fuel(self->ctx));
}

static PyObject *method_premises(Context *self, PyObject *unused) {
    (void)unused;
    sv_list premises;
    return sv_premises(scoped(self), &premises) ? raise_error(self) : list_result(self, premises);
}

EXPR_TO_EXPR(simplify, sv_simplify)

static PyObject *method_sign(Context *self, PyObject *expr) {
    unsigned signs = 0;
    return sv_sign(scoped(self), expr_argument(self, expr), &signs) ? raise_error(self)
                                                                    : PyLong_FromUnsignedLong(signs);
}

static PyObject *verdict_result(sv_verdict verdict) {
    return verdict == SV_UNKNOWN ? Py_NewRef(Py_None) : PyBool_FromLong(verdict == SV_PROVED);
}

static PyObject *method_prove(Context *self, PyObject *condition) {
    sv_verdict verdict = SV_UNKNOWN;
    return sv_prove(scoped(self), expr_argument(self, condition), &verdict) ? raise_error(self)
                                                                            : verdict_result(verdict);
}

static PyObject *method_is_multiple_of(Context *self, PyObject *args) {
    PyObject *expr = NULL, *divisor = NULL;
    sv_verdict verdict = SV_UNKNOWN;
    if (!PyArg_ParseTuple(args, "OO", &expr, &divisor) ||
        sv_is_multiple_of(scoped(self), expr_argument(self, expr), expr_argument(self, divisor), &verdict))
        return raise_error(self);
    return verdict_result(verdict);
}

static PyObject *method_bounds(Context *self, PyObject *expr) {
    sv_expr *lo = NULL, *hi = NULL;
    if (sv_bounds(scoped(self), expr_argument(self, expr), &lo, &hi))
        return raise_error(self);
    return Py_BuildValue("NN", int_result(self, lo), int_result(self, hi));
}

static PyObject *method_range(Context *self, PyObject *expr) {
    sv_expr *lo = NULL, *hi = NULL;
    if (sv_bounds_in_sizes(scoped(self), expr_argument(self, expr), &lo, &hi))
        return raise_error(self);
    return Py_BuildValue("NN", optional_result(self, lo), optional_result(self, hi));
}

static PyObject *method_congruence(Context *self, PyObject *expr) {
    sv_expr *modulus = NULL, *residue = NULL;
    if (sv_congruence(scoped(self), expr_argument(self, expr), &modulus, &residue))
        return raise_error(self);
    return Py_BuildValue("NN", int_result(self, modulus), int_result(self, residue));
}

static PyObject *requirement_result(Context *self, const void *item) {
    const sv_requirement *one = item;
    return Py_BuildValue("Nn", expr_result(self, one->condition), (Py_ssize_t)one->source);
}

static PyObject *method_lowest_terms(Context *self, PyObject *conditions) {
    sv_list given = list_argument(self, conditions);
    sv_requirements found;
    bool failed = PyErr_Occurred() || sv_lowest_terms(scoped(self), given.items, given.count, &found);
    free_list(given);
    return failed ? raise_error(self)
                  : tuple_result(self, found.items, found.count, sizeof *found.items, requirement_result);
}

PyMethodDef query_methods[] = {
    METHOD(congruence, METH_O,
           "(modulus, residue) of every value. A modulus of 0 says that there is one value."),
    METHOD(lowest_terms, METH_O,
           "The same conditions, as multiples, ends and the rest, each with the position of its source."),
    METHOD(range, METH_O, "Bounds (lo, hi) in terms of the sizes, both included, with None for an open end."),
    PRIVATE_METHOD(declare, METH_VARARGS),
    PRIVATE_METHOD(declare_table, METH_VARARGS),
    METHOD(let, METH_VARARGS,
           "let(name, value) names an expression, for texts and for reports, and returns it."),
    PRIVATE_METHOD(let_function, METH_VARARGS),
    METHOD(with_names, METH_VARARGS,
           "with_names(query, answer) puts the names of let() for parts of an answer."),
    METHOD(assume, METH_O, "Takes a condition as a fact."),
    METHOD(mask, METH_O, "Says that the kernel acts only at the steps where a condition holds."),
    METHOD(push, METH_NOARGS, "Opens a scope."),
    METHOD(pop, METH_NOARGS, "Forgets the declarations and facts since the matching push(). Guards stay."),
    METHOD(rollback, METH_NOARGS, "The same as pop(), but takes back the guards and precomputed sizes too."),
    PRIVATE_METHOD(set_width, METH_VARARGS),
    METHOD(reset, METH_NOARGS,
           "Forgets everything, and frees it. Earlier expressions can no longer be used."),
    METHOD(compact, METH_NOARGS,
           "Frees what is no longer live. Earlier expressions and tensors can no longer be used."),
    METHOD(bytes_held, METH_NOARGS, "The memory that the context has taken."),
    METHOD(ran_out_of_fuel, METH_NOARGS,
           "Whether the latest query stopped early, so that more fuel might do better."),
    METHOD(premises, METH_NOARGS, "The declared symbols, facts and guards in scope, in the order stated."),
    PRIVATE_METHOD(sign, METH_O),
    METHOD(simplify, METH_O, "The cheapest equal expression found."),
    METHOD(prove, METH_O, "True if a condition always holds, False if it never does, and None if unknown."),
    METHOD(is_multiple_of, METH_VARARGS, "The same as prove(expr % divisor == 0)."),
    METHOD(bounds, METH_O, "Constant bounds (lo, hi), both included, with None for an open end."),
    END_OF_METHODS,
};
