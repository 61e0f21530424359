/* The methods for hints and guards. */
#include "binding.h"

static PyObject *method_size_hint(Context *self, PyObject *args) {
    PyObject *expr = NULL;
    long long fallback = SV_NONE;
    int64_t hint = 0;
    if (!PyArg_ParseTuple(args, "O|L", &expr, &fallback) ||
        sv_size_hint(scoped(self), expr_argument(self, expr), fallback, &hint))
        return raise_error(self);
    return PyLong_FromLongLong(hint);
}

static PyObject *decided(Context *self, PyObject *condition,
                         sv_status (*decide)(sv_context *, sv_expr *, bool *)) {
    bool truth = false;
    return decide(scoped(self), expr_argument(self, condition), &truth) ? raise_error(self)
                                                                        : PyBool_FromLong(truth);
}

static PyObject *method_guard(Context *self, PyObject *condition) {
    return decided(self, condition, sv_guard);
}

static PyObject *method_maybe_guard(Context *self, PyObject *condition) {
    return decided(self, condition, sv_maybe_guard);
}

static PyObject *method_guard_or(Context *self, PyObject *args) {
    PyObject *condition = NULL;
    int fallback = 0;
    bool truth = false;
    if (!PyArg_ParseTuple(args, "Op", &condition, &fallback) ||
        sv_guard_or(scoped(self), expr_argument(self, condition), fallback, &truth))
        return raise_error(self);
    return PyBool_FromLong(truth);
}

static PyObject *method_guard_true(Context *self, PyObject *condition) {
    return status_result(self, sv_guard_true(scoped(self), expr_argument(self, condition)));
}

static PyObject *method_assert_at_run_time(Context *self, PyObject *condition) {
    return status_result(self, sv_assert_at_run_time(scoped(self), expr_argument(self, condition)));
}

static PyObject *method_guard_static_shape(Context *self, PyObject *expr) {
    int64_t value = 0;
    return sv_guard_static_shape(scoped(self), expr_argument(self, expr), &value)
               ? raise_error(self)
               : PyLong_FromLongLong(value);
}

static PyObject *method_freeze_guards(Context *self, PyObject *args) {
    int frozen = 1;
    return PyArg_ParseTuple(args, "|p", &frozen) ? status_result(self, sv_freeze_guards(scoped(self), frozen))
                                                 : NULL;
}

static PyObject *method_set_speculation(Context *self, PyObject *args) {
    int speculates = 0;
    if (!PyArg_ParseTuple(args, "p", &speculates) || !scoped(self))
        return NULL;
    sv_set_speculation(self->ctx, speculates);
    Py_RETURN_NONE;
}

static PyObject *method_set_origin(Context *self, PyObject *args) {
    const char *origin = NULL;
    return PyArg_ParseTuple(args, "z", &origin) ? status_result(self, sv_set_origin(scoped(self), origin))
                                                : NULL;
}

static PyObject *method_allocate_size(Context *self, PyObject *args) {
    long long example = 0;
    int duck = 0;
    return PyArg_ParseTuple(args, "Lp", &example, &duck)
               ? expr_result(self, sv_allocate_size(scoped(self), example, duck))
               : NULL;
}

static PyObject *condition_of_guard(Context *self, const void *item) {
    return expr_result(self, (*(const sv_guard_info *const *)item)->condition);
}

static PyObject *method_guards(Context *self, PyObject *unused) {
    (void)unused;
    sv_guard_list guards;
    if (sv_guards(scoped(self), 0, &guards))
        return raise_error(self);
    return tuple_result(self, guards.items, guards.count, sizeof(sv_guard_info *), condition_of_guard);
}

static PyObject *method_failed_guard(Context *self, PyObject *args) {
    PyObject *values = NULL;
    if (!PyArg_ParseTuple(args, "O!", &PyDict_Type, &values))
        return NULL;
    size_t count = 0;
    const sv_guard_info *failed = NULL;
    sv_binding *sizes = bindings_argument(self, values, &count);
    bool is_error = PyErr_Occurred() || sv_check_guards(scoped(self), sizes, count, &failed);
    PyMem_Free(sizes);
    return is_error ? raise_error(self) : optional_result(self, failed ? failed->condition : NULL);
}

PyMethodDef guard_methods[] = {
    METHOD(size_hint, METH_VARARGS,
           "The value at the hints, for tuning; a size with no hint takes the fallback."),
    METHOD(guard, METH_O, "The outcome of a condition at the hints, guarded unless it is proved."),
    METHOD(guard_or, METH_VARARGS, "Like guard(), with a default for where there is no hint."),
    METHOD(maybe_guard, METH_O, "True if a condition is proved or now guarded. False promises nothing."),
    METHOD(guard_true, METH_O, "Guards that a condition holds."),
    METHOD(guard_static_shape, METH_O, "The value at the hints, with a guard that it is so."),
    METHOD(assert_at_run_time, METH_O,
           "Takes a condition on sizes as a fact, and lists it among the guards."),
    METHOD(freeze_guards, METH_VARARGS, "Makes a new guard an error, or with False, allows them again."),
    METHOD(set_speculation, METH_VARARGS, "Lets simplify() record guards where they save a hard operation."),
    METHOD(set_origin, METH_VARARGS, "Says where the declarations and guards that follow come from."),
    PRIVATE_METHOD(allocate_size, METH_VARARGS),
    METHOD(guards, METH_NOARGS, "The conditions of the guards and assertions in force, oldest first."),
    METHOD(failed_guard, METH_VARARGS,
           "The first range, fact or guard that a dict of sizes breaks, or None."),
    END_OF_METHODS,
};
