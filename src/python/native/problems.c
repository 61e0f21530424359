/* The methods for problem text, claims, and the reasons behind an answer. */
#include "binding.h"

typedef struct {
    Context *self;
    PyObject *answers;
    bool keeps_going;
} Collector;

/* Makes only bytes, which start no garbage collection, so no Python code runs in the middle of a run. */
static bool collect(void *user, const sv_answer *answer) {
    Collector *collector = user;
    collector->self->resets += strcmp(answer->op, "case") == 0;
    if (answer->status != SV_OK && !collector->keeps_going) {
        PyErr_Format(PyTuple_GET_ITEM(collector->self->errors, answer->status), "%s", answer->diagnostic);
        return false;
    }
    PyObject *json = PyBytes_FromString(answer->text);
    bool is_kept = json && (!*answer->text || !PyList_Append(collector->answers, json));
    Py_XDECREF(json);
    return is_kept;
}

/* A negative language is our own syntax. */
static PyObject *method_run(Context *self, PyObject *args) {
    Collector collector = {.self = self};
    sv_run_options options = {.on_answer = collect, .user = &collector, .json = true};
    const char *text = NULL;
    int language = 0, semicolons = 0, explains = 0, keeps_going = 0;
    if (!PyArg_ParseTuple(args, "szzippp", &text, &options.file, &options.keyword, &language, &semicolons,
                          &explains, &keeps_going) ||
        !scoped(self) || !(collector.answers = PyList_New(0)))
        return NULL;
    collector.keeps_going = keeps_going;
    options.as_code = language >= 0;
    options.language = options.as_code ? (sv_language)language : SV_PYTHON;
    options.semicolons = semicolons;
    options.explains = explains;
    sv_status status = sv_run(self->ctx, text, &options);
    self->open_scopes = sv_scope_depth(self->ctx);
    self->scope_owner = current_thread();
    if (status == SV_OK && !PyErr_Occurred())
        return collector.answers;
    Py_DECREF(collector.answers);
    return raise_error(self);
}

static PyObject *finding_result(Context *self, const sv_finding *finding) {
    if (!finding || PyErr_Occurred())
        return raise_error(self);
    return Py_BuildValue("iK(NNNN)NiizNN", finding->verdict, (unsigned long long)finding->points,
                         definitions_result(self, finding->at), definitions_result(self, finding->parts),
                         definitions_result(self, finding->other),
                         definitions_result(self, finding->other_parts), list_result(self, finding->place),
                         finding->is_missed, finding->is_undefined, finding->picture,
                         list_result(self, finding->needs),
                         finding->mask ? expr_result(self, finding->mask) : Py_NewRef(Py_None));
}

static const sv_check_options with_picture = {.wants_picture = true};

static PyObject *method_check_injective(Context *self, PyObject *sequence) {
    sv_list values = list_argument(self, sequence);
    const sv_finding *finding = sv_check_injective(scoped(self), values, &with_picture);
    free_list(values);
    return finding_result(self, finding);
}

static PyObject *method_check_exclusive(Context *self, PyObject *args) {
    PyObject *place = NULL, *sequence = NULL;
    if (!PyArg_ParseTuple(args, "OO", &place, &sequence))
        return NULL;
    sv_list owners = list_argument(self, sequence);
    const sv_finding *finding =
        sv_check_exclusive(scoped(self), expr_argument(self, place), owners, &with_picture);
    free_list(owners);
    return finding_result(self, finding);
}

static PyObject *method_check_covers(Context *self, PyObject *args) {
    PyObject *value = NULL, *extent = NULL;
    if (!PyArg_ParseTuple(args, "OO", &value, &extent))
        return NULL;
    return finding_result(self, sv_check_covers(scoped(self), expr_argument(self, value),
                                                expr_argument(self, extent), &with_picture));
}

static PyObject *method_check(Context *self, PyObject *claim) {
    return finding_result(self, sv_check(scoped(self), expr_argument(self, claim), NULL));
}

static PyObject *method_find_example(Context *self, PyObject *condition) {
    return finding_result(self, sv_find_example(scoped(self), expr_argument(self, condition), NULL));
}

static PyObject *step_item(Context *self, const void *item) {
    const sv_step *step = item;
    return Py_BuildValue("sNNN", step->rule, expr_result(self, step->from), expr_result(self, step->to),
                         list_result(self, step->facts));
}

static PyObject *method_explain(Context *self, PyObject *args) {
    PyObject *query = NULL, *answer = NULL;
    sv_explanation explanation;
    if (!PyArg_ParseTuple(args, "OO", &query, &answer) ||
        sv_explain(scoped(self), expr_argument(self, query), expr_argument(self, answer), &explanation))
        return raise_error(self);
    return Py_BuildValue(
        "NN", tuple_result(self, explanation.steps, explanation.step_count, sizeof(sv_step), step_item),
        list_result(self, explanation.facts));
}

static PyObject *method_smt(Context *self, PyObject *args) {
    const char *label = NULL;
    PyObject *query = NULL, *answer = NULL;
    int is_guard = 0;
    if (!PyArg_ParseTuple(args, "sOOp", &label, &query, &answer, &is_guard))
        return NULL;
    return text_result(self, sv_smt_obligation(scoped(self), label, expr_argument(self, query),
                                               expr_argument(self, answer), is_guard));
}

PyMethodDef problem_methods[] = {
    PRIVATE_METHOD(run, METH_VARARGS),
    PRIVATE_METHOD(check, METH_O),
    PRIVATE_METHOD(check_injective, METH_O),
    PRIVATE_METHOD(check_exclusive, METH_VARARGS),
    PRIVATE_METHOD(check_covers, METH_VARARGS),
    PRIVATE_METHOD(find_example, METH_O),
    PRIVATE_METHOD(explain, METH_VARARGS),
    PRIVATE_METHOD(smt, METH_VARARGS),
    END_OF_METHODS,
};
