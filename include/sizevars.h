/* sizevars: a symbolic shape and index simplifier. This header is the reference manual of the C API.
 *
 * Arithmetic is Python's, on integers that never wrap: `//` rounds down, and `%` takes the divisor's sign.
 * An answer holds at every point that the declarations and facts allow and where the question is defined.
 *
 * Lifetime. Everything that a call returns belongs to its context and lives until sv_reset() or sv_destroy().
 * A context serves one thread at a time; separate contexts share nothing.
 *
 * Errors. A call that fails returns NULL or a status other than SV_OK, changes no declaration or fact, and
 * leaves the reason in sv_last_error(). Given a NULL expression, a call fails and keeps the earlier reason,
 * so a chain of calls needs one check, at its end. The library never prints or exits. */
#ifndef SIZEVARS_H
#define SIZEVARS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define SV_VERSION "0.1.0"

/* Input past one of these limits is refused with SV_ERROR_LIMIT. */
#define SV_MAX_DEPTH 400        /* nesting of operations or brackets; one sum or product is one level */
#define SV_MAX_BITS 65536       /* length of a number, and the largest exponent */
#define SV_MAX_DEGREE 256       /* symbolic factors in one product, powers counted out */
#define SV_MAX_PRINTED 16000000 /* nodes in an expression that is written out */

#define SV_DEFAULT_MAX_BYTES ((size_t)768 << 20)
#define SV_DEFAULT_FUEL 400000

typedef struct sv_context sv_context;
/* An immutable expression: a number or a condition. Expressions built alike are the same pointer. */
typedef struct sv_expr sv_expr;

/* ---- Contexts and errors ---- */

typedef enum {
    SV_OK,
    SV_ERROR_SYNTAX,        /* text that is not an expression */
    SV_ERROR_ARGUMENT,      /* a call that makes no sense, such as a number where a condition belongs */
    SV_ERROR_DIVISION,      /* a divisor that is zero */
    SV_ERROR_CONTRADICTION, /* a declaration or fact that no point satisfies */
    SV_ERROR_LIMIT,         /* past one of the SV_MAX_ limits, or a value too large for int64_t */
    SV_ERROR_MEMORY,        /* the allocator failed, or `max_bytes` is reached */
} sv_status;

typedef struct {
    sv_status status;
    const char *message; /* never NULL; overwritten by the next failure */
    size_t offset;       /* after a failed parse: the byte of the text that is to blame */
    sv_expr *culprit;    /* the subexpression to blame, or NULL; see sv_locate() */
} sv_error;

/* A zero field selects the default. */
typedef struct {
    /* Memory aligned as by malloc, or NULL. Give both functions or neither. */
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
    size_t max_bytes; /* the most that the context may hold */
    /* The work allowed to one query, in deterministic steps, on top of an allowance for each node of its
     * input. Out of fuel, a query returns its best answer so far, which is still right. */
    int64_t fuel;
} sv_options;

/* The version of the library that is loaded. */
const char *sv_version(void);
/* `options` may be NULL. Returns NULL when out of memory. */
sv_context *sv_create(const sv_options *options);
/* Accepts NULL. */
void sv_destroy(sv_context *ctx);
/* Forgets every expression, declaration and fact. Far cheaper than a new context. */
void sv_reset(sv_context *ctx);
/* The latest failure. A call that succeeds leaves it alone. */
const sv_error *sv_last_error(const sv_context *ctx);
/* Frees the caches that FLINT keeps for the calling thread, about 230 KB once a divisor has been factored.
 * It also clears the thread's MPFR caches, so the library never calls it for you. */
void sv_thread_cleanup(void);

/* ---- Building expressions ----
 * Builders use no fact and keep the spelling they are given. A condition used as a number counts as 1 or 0.
 */

typedef enum {
    SV_INT,
    SV_SYMBOL,
    SV_ADD, /* two or more operands; a - b is a + (-b) */
    SV_MUL, /* two or more operands */
    SV_NEG,
    SV_POW, /* the exponent is an SV_INT in 0..SV_MAX_BITS */
    SV_FLOORDIV,
    SV_MOD,
    SV_MIN, /* two or more operands */
    SV_MAX, /* two or more operands */
    SV_ABS,
    SV_WHERE, /* condition, then, otherwise; only the chosen side is evaluated */
    /* The rest are conditions. */
    SV_EQ,
    SV_NE,
    SV_LT,
    SV_LE,
    SV_GT,
    SV_GE,
    SV_AND, /* two or more conditions, evaluated from the left as far as needed */
    SV_OR,  /* likewise */
    SV_NOT,
    SV_TRUE,
    SV_FALSE,
} sv_kind;

/* Larger numbers come from sv_parse(). */
sv_expr *sv_int(sv_context *ctx, int64_t value);
sv_expr *sv_bool(sv_context *ctx, bool value);
/* The symbol with this name: ASCII letters, digits and `_`, not starting with a digit, and not a word of the
 * expression syntax such as `and`. Until it is declared it stands for any integer. */
sv_expr *sv_symbol(sv_context *ctx, const char *name);
/* Any kind but SV_INT and SV_SYMBOL. Where two or more operands are taken, one is returned as it is.
 * This is also the way to build a sum of many thousands of terms. */
sv_expr *sv_build(sv_context *ctx, sv_kind kind, sv_expr *const *operands, size_t count);

sv_expr *sv_add(sv_context *ctx, sv_expr *a, sv_expr *b);
sv_expr *sv_sub(sv_context *ctx, sv_expr *a, sv_expr *b);
sv_expr *sv_mul(sv_context *ctx, sv_expr *a, sv_expr *b);
sv_expr *sv_neg(sv_context *ctx, sv_expr *a);
sv_expr *sv_floordiv(sv_context *ctx, sv_expr *a, sv_expr *b);
sv_expr *sv_ceildiv(sv_context *ctx, sv_expr *a, sv_expr *b);
sv_expr *sv_mod(sv_context *ctx, sv_expr *a, sv_expr *b);
/* base // divisor % modulus */
sv_expr *sv_modular_indexing(sv_context *ctx, sv_expr *base, sv_expr *divisor, sv_expr *modulus);
sv_expr *sv_min(sv_context *ctx, sv_expr *a, sv_expr *b);
sv_expr *sv_max(sv_context *ctx, sv_expr *a, sv_expr *b);
sv_expr *sv_abs(sv_context *ctx, sv_expr *a);
sv_expr *sv_where(sv_context *ctx, sv_expr *condition, sv_expr *then, sv_expr *otherwise);
/* `relation` is one of SV_EQ to SV_GE. */
sv_expr *sv_compare(sv_context *ctx, sv_expr *a, sv_kind relation, sv_expr *b);
sv_expr *sv_and(sv_context *ctx, sv_expr *a, sv_expr *b);
sv_expr *sv_or(sv_context *ctx, sv_expr *a, sv_expr *b);
sv_expr *sv_not(sv_context *ctx, sv_expr *a);

/* ---- Inspecting expressions ----
 * These cannot fail. Given NULL they answer as for False. */

sv_kind sv_kind_of(const sv_expr *expr);
bool sv_is_condition(const sv_expr *expr);
size_t sv_operand_count(const sv_expr *expr);
/* NULL past the last operand. */
sv_expr *sv_operand(const sv_expr *expr, size_t index);
/* False unless `expr` is an SV_INT that fits; sv_print() gives the digits of a larger one. */
bool sv_int_value(const sv_expr *expr, int64_t *value);
/* NULL unless `expr` is an SV_SYMBOL. */
const char *sv_symbol_name(const sv_expr *expr);
/* Reads any SV_MOD as base // divisor % modulus; `divisor` is NULL where it would be 1. */
bool sv_match_modular_indexing(const sv_expr *expr, sv_expr **base, sv_expr **divisor, sv_expr **modulus);

/* ---- Working with expressions ---- */

typedef struct {
    sv_expr *const *items;
    size_t count;
} sv_list;

/* Hard operations are the distinct quotients needed, and each Min, Max, Abs and Where. */
typedef struct {
    size_t hard, operations;
} sv_cost;

typedef struct {
    sv_expr *symbol;
    int64_t value;
} sv_binding;

/* Counted over the distinct subexpressions of all `count` expressions. */
sv_status sv_cost_of(sv_context *ctx, sv_expr *const *exprs, size_t count, sv_cost *cost);
/* The distinct symbols, in the order in which they are written. */
sv_status sv_symbols_of(sv_context *ctx, sv_expr *expr, sv_list *symbols);
/* Replaces each subexpression from[i] with to[i], all at once, and simplifies nothing. */
sv_expr *sv_substitute(sv_context *ctx, sv_expr *expr, sv_expr *const *from, sv_expr *const *to,
                       size_t count);
/* Computes exactly, and ignores the facts. A condition gives 1 or 0. Fails on a symbol with no value, a
 * division by zero, or a result that does not fit. */
sv_status sv_evaluate(sv_context *ctx, sv_expr *expr, const sv_binding *bindings, size_t count,
                      int64_t *value);

/* Reads one expression in the syntax of docs/language.md. Line breaks and `#` comments count as space. */
sv_expr *sv_parse(sv_context *ctx, const char *text);
/* Reads one or more expressions with commas between them. */
sv_status sv_parse_list(sv_context *ctx, const char *text, sv_list *exprs);
/* The byte at which `part` is first written in `text`, an expression or a list of them; else 0. */
size_t sv_locate(sv_context *ctx, const char *text, const sv_expr *part);
/* Text that sv_parse() reads back. */
const char *sv_print(sv_context *ctx, sv_expr *expr);

/* ---- Declarations and facts ---- */

typedef enum {
    SV_SIZE_SYMBOL, /* known when the kernel is launched */
    SV_LOOP_SYMBOL,
    SV_INT_SYMBOL, /* any other integer, such as an index loaded from a tensor */
} sv_symbol_kind;

/* `lo`, `hi` and `hint` are SV_INT expressions, or NULL for none. Both ends are included, and a size with
 * no `lo` starts at 0. */
typedef struct {
    sv_symbol_kind kind;
    sv_expr *lo, *hi;
    sv_expr *hint;      /* a size's value in the example input; never a fact */
    sv_expr *extent;    /* of a loop variable, and only of one */
    const char *origin; /* where it was declared, for messages; may be NULL */
} sv_declaration;

/* Declares a symbol and returns it. A name is declared once in a scope and those inside it, and before any
 * fact or extent uses it. */
sv_expr *sv_declare(sv_context *ctx, const char *name, const sv_declaration *declaration);
/* Open ends and absent hints for the three short forms below. */
#define SV_NONE INT64_MIN
sv_expr *sv_declare_size(sv_context *ctx, const char *name, int64_t hint, int64_t lo, int64_t hi);
sv_expr *sv_declare_int(sv_context *ctx, const char *name, int64_t lo, int64_t hi);
/* 0 <= name < extent. Loops nest in the order declared. The extent may be 0, and must not be negative. */
sv_expr *sv_declare_var(sv_context *ctx, const char *name, sv_expr *extent);
/* How `symbol` is declared now; an undeclared one is an SV_INT_SYMBOL with no range. */
sv_status sv_declaration_of(sv_context *ctx, sv_expr *symbol, sv_declaration *declaration);

/* Takes a condition as a fact. Fails with SV_ERROR_CONTRADICTION if it is provably false. */
sv_status sv_assume(sv_context *ctx, sv_expr *condition);
/* sv_pop() forgets the declarations and facts since the matching sv_push(). Expressions stay valid, and a
 * forgotten symbol is an undeclared integer again. */
sv_status sv_push(sv_context *ctx);
sv_status sv_pop(sv_context *ctx);

/* ---- Queries ----
 * Each fails with SV_ERROR_DIVISION if it meets a divisor that is always zero. */

typedef enum { SV_UNKNOWN, SV_PROVED, SV_REFUTED } sv_verdict;

/* The signs that an expression may have, as a set of bits. */
enum { SV_NEGATIVE = 1, SV_ZERO = 2, SV_POSITIVE = 4 };

/* The cheapest equal expression found: fewest hard operations, then fewest operations. It never costs more
 * than `expr`, and unless the fuel runs out, simplifying it again changes nothing. Conditions are simplified
 * too. */
sv_expr *sv_simplify(sv_context *ctx, sv_expr *expr);
/* SV_PROVED if true at every point, SV_REFUTED if false at every point. On failure, SV_UNKNOWN. */
sv_status sv_prove(sv_context *ctx, sv_expr *condition, sv_verdict *verdict);
/* Constant bounds, both included: SV_INT expressions, or NULL for an open end. */
sv_status sv_bounds(sv_context *ctx, sv_expr *expr, sv_expr **lo, sv_expr **hi);
/* The signs that are not ruled out. */
sv_status sv_sign(sv_context *ctx, sv_expr *expr, unsigned *signs);
/* The verdict on `expr % divisor == 0`. */
sv_status sv_is_multiple_of(sv_context *ctx, sv_expr *expr, sv_expr *divisor, sv_verdict *verdict);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
