/* What the files of the extension `sizevars._native` share: its objects, and the conversions of arguments and
 * results.
 *
 * Like the library, the conversions pass a failure along: once a Python exception is set, each does nothing
 * and returns NULL or an empty list. A method therefore needs one check, before any call that changes the
 * context. */
#ifndef SV_PYTHON_BINDING_H
#define SV_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "sizevars.h"

typedef struct {
    PyObject ob_base;
    sv_context *ctx; /* see scoped() */
    size_t resets;
    size_t open_scopes;
    uint64_t scope_owner; /* the thread that opened them */
    PyObject *expr_class; /* the subclass of Handle that results get */
    PyObject *errors;     /* a tuple of exception classes, by sv_status */
    PyObject *thread_error;
} Context;

typedef enum { HANDLE_EXPR, HANDLE_TENSOR, HANDLE_NEST } HandleKind;

/* An expression, a tensor or a nest. It keeps its context alive, and is refused once that has been reset. */
typedef struct {
    PyObject ob_base;
    Context *context;
    size_t resets;
    const void *pointer;
    HandleKind kind;
} Handle;

extern PyTypeObject handle_type;
extern PyMethodDef expression_methods[], query_methods[], guard_methods[], loop_methods[], tensor_methods[],
    result_methods[], problem_methods[], plan_methods[];

/* A method that takes one argument, or a tuple of them. */
#define METHOD(name, flags, doc)                                                                             \
    { #name, (PyCFunction)method_##name, flags, doc }
/* One that the Python class wraps. */
#define PRIVATE_METHOD(name, flags)                                                                          \
    { "_" #name, (PyCFunction)method_##name, flags, NULL }
/* Defines a method that hands one expression to `call`, and returns one. */
#define EXPR_TO_EXPR(name, call)                                                                             \
    static PyObject *method_##name(Context *self, PyObject *expr) {                                          \
        return expr_result(self, call(scoped(self), expr_argument(self, expr)));                             \
    }
#define END_OF_METHODS                                                                                       \
    { NULL, NULL, 0, NULL }

/* The library's context, for a call that reads or changes declarations, facts, guards or tensors. NULL, which
 * the library refuses, and an exception while another thread has a scope open. The GIL keeps single calls
 * apart. */
sv_context *scoped(Context *self);
uint64_t current_thread(void);
/* None, for a call that has opened a scope. */
PyObject *scope_result(Context *self, sv_status opened);

const sv_nest *nest_argument(Context *self, PyObject *object);
PyObject *nest_handle(Context *self, const sv_nest *nest);

/* Takes an expression of this context, an int, a bool, or text to parse. */
sv_expr *expr_argument(Context *self, PyObject *object);
/* The same, with NULL for None. */
sv_expr *optional_argument(Context *self, PyObject *object);
const sv_tensor *tensor_argument(Context *self, PyObject *object);
/* Converts each item of a list or tuple. The caller frees the result with free_list(). */
sv_list list_argument(Context *self, PyObject *sequence);
void free_list(sv_list list);
/* Converts a dict of symbols and ints. The caller frees the result with PyMem_Free(). */
sv_binding *bindings_argument(Context *self, PyObject *dict, size_t *count);

/* Raises the library's last error, unless an exception is set already. Returns NULL. */
PyObject *raise_error(Context *self);
/* These raise it if the call that gave their argument failed. */
PyObject *expr_result(Context *self, sv_expr *expr);
PyObject *tensor_result(Context *self, const sv_tensor *tensor);
PyObject *text_result(Context *self, const char *text);
PyObject *status_result(Context *self, sv_status status);
/* None for NULL. */
PyObject *optional_result(Context *self, sv_expr *expr);
/* The int of an SV_INT, or None for NULL. */
PyObject *int_result(Context *self, sv_expr *literal);
PyObject *list_result(Context *self, sv_list exprs);
PyObject *definitions_result(Context *self, sv_definitions definitions);
/* NULL for SV_LANES_UNKNOWN. */
const char *name_of_pattern(sv_lane_pattern pattern);
/* A tuple of convert(self, item) for `count` items of `size` bytes. */
PyObject *tuple_result(Context *self, const void *items, size_t count, size_t size,
                       PyObject *(*convert)(Context *self, const void *item));

#endif
