/* sizevars: a symbolic shape and index simplifier. This header is the reference manual of the C API.
 *
 * Arithmetic is Python's, on integers that never wrap: `//` rounds down, and `%` takes the divisor's sign.
 * An answer holds at every point that the declarations and facts allow and where the question is defined.
 *
 * Lifetime. Everything that a call returns belongs to its context and lives until sv_reset(), sv_compact() or
 * sv_destroy(). A context serves one thread at a time. Separate contexts share nothing, and refuse each
 * other's expressions.
 *
 * Errors. A call that fails returns NULL or a status other than SV_OK, changes no declaration or fact, and
 * leaves the reason in sv_last_error(). Given the NULL of a failed call, a call fails with the same reason,
 * so a chain of calls needs one check, at its end. A chain ends with sv_last_error() or any call that returns
 * a status, and a NULL after that is an error of its own. The library never prints or exits, and
 * a failure of malloc is SV_ERROR_MEMORY. FLINT would abort on one, so it is entered only while 16 MB are
 * free. If other threads may use up all memory in that moment, build without FLINT; see docs/install.md.
 *
 * Growth. A later version may add values at the end of an enum, and fields to a struct that a call returns by
 * pointer or that has SV_SPARE. So give every switch a default, and start every struct as zeros. */
#ifndef SIZEVARS_H
#define SIZEVARS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define SV_VERSION "0.3.0"

/* Input past one of these limits is refused with SV_ERROR_LIMIT. */
#define SV_MAX_DEPTH 400        /* nesting of operations or brackets; one sum or product is one level */
#define SV_MAX_BITS 65536       /* length of a number, and the largest exponent */
#define SV_MAX_DEGREE 256       /* symbolic factors in one product, powers counted out */
#define SV_MAX_RANK 64          /* dimensions of a tensor */
#define SV_MAX_ARGUMENTS 1000   /* arguments, or returns, of an operator's schema */
#define SV_MAX_PRINTED 16000000 /* nodes in code that is written out */
#define SV_MAX_IN_ARMS 500000   /* nodes in its large arms, once for each arm around them */
#define SV_MAX_EXPANDED 100000  /* distinct nodes that the use of a `let` with parameters gives */

/* An expression with more nodes than this is printed with names for its shared parts. */
#define SV_LARGEST_TREE 10000

/* No call needs more stack than this in an optimised build, at any input within those limits. */
#define SV_STACK_BYTES (1 << 20)

#define SV_DEFAULT_MAX_BYTES ((size_t)768 << 20)
#define SV_DEFAULT_FUEL 400000
#define SV_MOST_GRANTS 9   /* a large input gets up to so many times the fuel */
#define SV_CLAIM_GRANTS 32 /* a claim gets so many times the fuel of a query */

/* Room for the fields of later versions. Options that have anything but zeros there are refused. */
#define SV_SPARE SV_SPARE_LESS(0)
#define SV_SPARE_LESS(words) uint64_t spare[4 - (words)]

typedef struct sv_context sv_context;
/* An immutable expression: a number or a condition. Expressions built alike are the same pointer. */
typedef struct sv_expr sv_expr;

/* ---- Contexts and errors ---- */

typedef enum {
    SV_OK,
    SV_ERROR_SYNTAX,        /* text that is not an expression */
    SV_ERROR_ARGUMENT,      /* a call that makes no sense, such as a number where a condition belongs */
    SV_ERROR_DIVISION,      /* a divisor that is zero, or another operation with no value */
    SV_ERROR_CONTRADICTION, /* a declaration or fact that no point satisfies */
    SV_ERROR_LIMIT,         /* past one of the SV_MAX_ limits, or a value too large for int64_t */
    SV_ERROR_MEMORY,        /* the allocator failed, or `max_bytes` is reached */
    SV_ERROR_NO_HINT,       /* a guard or a hint that depends on something other than sizes with hints */
    SV_ERROR_FROZEN,        /* a new guard while the guards are frozen */
    SV_ERROR_SHAPE, /* a view or an index that PyTorch would refuse, or a size that no input determines */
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
    /* The work allowed to one query, in deterministic steps. A long input gets this once more for each 300
     * distinct nodes, up to SV_MOST_GRANTS times. Out of fuel, or with three quarters of `max_bytes` taken, a
     * query returns its best answer so far, which is still right. */
    int64_t fuel;
    /* Lets sv_simplify() record guards where they save a hard operation; see sv_set_speculation(). */
    bool speculate;
    SV_SPARE;
} sv_options;

/* The version of the library that is loaded. */
const char *sv_version(void);
/* A new, empty context. `options` may be NULL. Returns NULL when out of memory, or if the options are of a
 * later version. */
sv_context *sv_create(const sv_options *options);
/* Frees the context and all that it has returned. Accepts NULL. */
void sv_destroy(sv_context *ctx);
/* Forgets every expression, declaration and fact. Far cheaper than a new context. */
void sv_reset(sv_context *ctx);
/* Gives back the memory of all that is no longer live. The declarations, facts, guards, precomputed sizes,
 * named tensors and open scopes stay, but like sv_reset() it ends the life of all that calls have returned:
 * look up what you need again by name. If it fails, nothing has changed. */
sv_status sv_compact(sv_context *ctx);
/* The memory that the context has taken from its allocator. */
size_t sv_bytes_held(const sv_context *ctx);
/* The terms that the engine has built since sv_create(): a measure of its work that is the same on every
 * machine. */
uint64_t sv_work_done(const sv_context *ctx);
/* The latest failure. A call that succeeds leaves it alone. */
const sv_error *sv_last_error(const sv_context *ctx);
/* Whether the latest query was cut short, so that more fuel might give a better answer. */
bool sv_ran_out_of_fuel(const sv_context *ctx);
/* Makes the running query, and each later one, end as if its fuel had run out. This is the only function that
 * another thread may call while the context is in use. */
void sv_cancel(sv_context *ctx);
/* Ends the effect of sv_cancel(). */
void sv_resume(sv_context *ctx);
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
    /* From here to SV_FALSE, conditions. */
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
    /* As in Python: a negative number has ones without end. */
    SV_BIT_AND,
    SV_BIT_OR,
    SV_BIT_XOR,
    SV_BIT_NOT,
    SV_SHIFT_LEFT,  /* a << k; undefined where k is negative, as the next two are */
    SV_SHIFT_RIGHT, /* a >> k */
    SV_EXP2,        /* 2**k */
    SV_LOG2,        /* rounded down; undefined below 1 */
    SV_NEXT_POW2,   /* the least of 1, 2, 4, ... that is no less than the operand */
    SV_LOOKUP,      /* table, index: the value there; undefined outside the table */
    SV_RECIPROCAL,  /* of d, to n bits: 2**n*NextPow2(d)/Max(d, 1) rounded up, less 2**n */
} sv_kind;

/* A literal. Larger ones come from sv_parse(). */
sv_expr *sv_int(sv_context *ctx, int64_t value);
/* True or False. */
sv_expr *sv_bool(sv_context *ctx, bool value);
/* The symbol with this name: ASCII letters, digits and `_`, not starting with a digit, and not a word of the
 * expression syntax such as `and`; or a source from a guard log, such as `L['x'].size()[0]`, in any spelling.
 * Until it is declared it stands for any integer. */
sv_expr *sv_symbol(sv_context *ctx, const char *name);
/* An operation of any kind but SV_INT and SV_SYMBOL. Where two or more operands are taken, one is returned as
 * it is. This is also the way to build a sum of many thousands of terms. */
sv_expr *sv_build(sv_context *ctx, sv_kind kind, sv_expr *const *operands, size_t count);

/* a + b */
sv_expr *sv_add(sv_context *ctx, sv_expr *a, sv_expr *b);
/* a - b */
sv_expr *sv_sub(sv_context *ctx, sv_expr *a, sv_expr *b);
/* a*b */
sv_expr *sv_mul(sv_context *ctx, sv_expr *a, sv_expr *b);
/* -a */
sv_expr *sv_neg(sv_context *ctx, sv_expr *a);
/* a // b, rounded down */
sv_expr *sv_floordiv(sv_context *ctx, sv_expr *a, sv_expr *b);
/* a / b, rounded up */
sv_expr *sv_ceildiv(sv_context *ctx, sv_expr *a, sv_expr *b);
/* a % b, with the sign of b */
sv_expr *sv_mod(sv_context *ctx, sv_expr *a, sv_expr *b);
/* base // divisor % modulus */
sv_expr *sv_modular_indexing(sv_context *ctx, sv_expr *base, sv_expr *divisor, sv_expr *modulus);
/* The lesser. */
sv_expr *sv_min(sv_context *ctx, sv_expr *a, sv_expr *b);
/* The greater. */
sv_expr *sv_max(sv_context *ctx, sv_expr *a, sv_expr *b);
/* The magnitude. */
sv_expr *sv_abs(sv_context *ctx, sv_expr *a);
/* `then` where the condition holds, and `otherwise` elsewhere. */
sv_expr *sv_where(sv_context *ctx, sv_expr *condition, sv_expr *then, sv_expr *otherwise);
/* Compares `a` with `b`. `relation` is one of SV_EQ to SV_GE. */
sv_expr *sv_compare(sv_context *ctx, sv_expr *a, sv_kind relation, sv_expr *b);
/* Both conditions; `b` is evaluated only where `a` holds. */
sv_expr *sv_and(sv_context *ctx, sv_expr *a, sv_expr *b);
/* Either condition; `b` is evaluated only where `a` fails. */
sv_expr *sv_or(sv_context *ctx, sv_expr *a, sv_expr *b);
/* The opposite condition. */
sv_expr *sv_not(sv_context *ctx, sv_expr *a);

/* ---- Inspecting expressions ----
 * These cannot fail. Given NULL they answer as for False. */

/* The operation at the root. */
sv_kind sv_kind_of(const sv_expr *expr);
/* Such as "floordiv"; NULL if this library has no such kind. */
const char *sv_kind_name(sv_kind kind);
/* Whether it is true or false, and not a number. */
bool sv_is_condition(const sv_expr *expr);
/* 0 for a literal or a symbol. */
size_t sv_operand_count(const sv_expr *expr);
/* An operand, from 0; NULL past the last. */
sv_expr *sv_operand(const sv_expr *expr, size_t index);
/* Reads a literal. False unless `expr` is an SV_INT that fits; sv_print() gives the digits of a larger one.
 */
bool sv_int_value(const sv_expr *expr, int64_t *value);
/* The name of an SV_SYMBOL; NULL for any other kind. */
const char *sv_symbol_name(const sv_expr *expr);
/* Reads any SV_MOD as base // divisor % modulus; `divisor` is NULL where it would be 1. */
bool sv_match_modular_indexing(const sv_expr *expr, sv_expr **base, sv_expr **divisor, sv_expr **modulus);

/* ---- Working with expressions ---- */

typedef struct {
    sv_expr *const *items;
    size_t count;
} sv_list;

typedef struct {
    const char *const *items;
    size_t count;
} sv_names;

/* Hard operations are the distinct quotients needed, and each Min, Max, Abs and Where. */
typedef struct {
    size_t hard, operations;
} sv_cost;

typedef struct {
    sv_expr *symbol;
    int64_t value;
} sv_binding;

/* The cost, counted over the distinct subexpressions of all `count` expressions. */
sv_status sv_cost_of(sv_context *ctx, sv_expr *const *exprs, size_t count, sv_cost *cost);
/* The distinct symbols, in the order in which they are written. */
sv_status sv_symbols_of(sv_context *ctx, sv_expr *expr, sv_list *symbols);
/* Replaces each subexpression from[i] with to[i], all at once, and simplifies nothing. */
sv_expr *sv_substitute(sv_context *ctx, sv_expr *expr, sv_expr *const *from, sv_expr *const *to,
                       size_t count);
/* Puts its value for each precomputed size and each temporary of a kernel. */
sv_expr *sv_expand_definitions(sv_context *ctx, sv_expr *expr);
/* Computes exactly, and ignores the facts. A condition gives 1 or 0. Fails on a symbol with no value, a
 * division by zero, or a result that does not fit. */
sv_status sv_evaluate(sv_context *ctx, sv_expr *expr, const sv_binding *bindings, size_t count,
                      int64_t *value);

/* SV_JAX and SV_HALIDE are only read; a call that writes code fails on them. */
typedef enum { SV_PYTHON, SV_C, SV_CPP, SV_TRITON, SV_JAX, SV_HALIDE } sv_language;

/* The language that sv_parse(), sv_parse_list() and sv_locate() read from now on; SV_PYTHON, the default, is
 * the syntax of docs/language.md. Survives sv_reset(). Under SV_C, SV_CPP and SV_TRITON, division truncates;
 * under SV_HALIDE it is Euclidean, and under SV_JAX `^` is a power; see docs/pasting.md. sv_print() always
 * writes SV_PYTHON. */
sv_status sv_set_source_language(sv_context *ctx, sv_language language);
/* Reads one expression in the source language. Line breaks and `#` comments count as space. NAME[INDEX, ...]
 * is read as by sv_element(), under the facts in scope. A cast is read only if those show that it cannot
 * wrap. */
sv_expr *sv_parse(sv_context *ctx, const char *text);
/* Reads one or more expressions with commas between them. An affine map gives all its results. */
sv_status sv_parse_list(sv_context *ctx, const char *text, sv_list *exprs);
/* The byte at which `part` is first written in `text`, an expression or a list of them; else 0. */
size_t sv_locate(sv_context *ctx, const char *text, const sv_expr *part);
/* Text that sv_parse() reads back under SV_PYTHON. */
const char *sv_print(sv_context *ctx, sv_expr *expr);

/* ---- Declarations and facts ---- */

typedef enum {
    SV_SIZE_SYMBOL, /* known when the kernel is launched */
    SV_LOOP_SYMBOL,
    SV_INT_SYMBOL,   /* any other integer, such as an index loaded from a tensor */
    SV_TABLE_SYMBOL, /* integers in memory, which stay as they are while the loops run */
} sv_symbol_kind;

/* An expression that may be left out. One that is given as NULL, by a call that failed, is refused. */
typedef struct {
    bool is_given;
    sv_expr *value;
} sv_optional;

/* `value`, marked as given. */
sv_optional sv_given(sv_expr *value);

typedef struct {
    sv_symbol_kind kind;
    /* Both are included, and a size with no `least` starts at 0. They are literals, or for a table's values
     * any expressions of sizes. */
    sv_optional least, most;
    sv_optional example; /* a size's hint: its value in the example input, and never a fact */
    sv_expr *extent;     /* of a loop variable, and only of one */
    const char *origin;  /* where it was declared, for messages; NULL takes that of sv_set_origin() */
    sv_expr *length;     /* of a table, and only of one: an expression of sizes */
    bool is_sorted;      /* no value of the table is less than the one before it */
    bool is_distinct;    /* no two of its values are equal */
    SV_SPARE;
} sv_declaration;

/* Declares a symbol and returns it. A name is declared once in a scope and those inside it, and before any
 * fact or extent uses it. What a table needs of the sizes, such as room for distinct values, becomes a fact.
 */
sv_expr *sv_declare(sv_context *ctx, const char *name, const sv_declaration *declaration);
/* An open end or an absent hint, in the short forms below. */
#define SV_NONE INT64_MIN
/* A size from `lo` to `hi`, both included, whose value in the example input is `hint`. With SV_NONE for `lo`
 * it may be any negative int64_t, as an offset may; the length of a tensor starts at 0. */
sv_expr *sv_declare_size(sv_context *ctx, const char *name, int64_t hint, int64_t lo, int64_t hi);
/* An integer from `lo` to `hi` that may differ at each step of the loops. */
sv_expr *sv_declare_int(sv_context *ctx, const char *name, int64_t lo, int64_t hi);
/* 0 <= name < extent. Loops nest in the order declared. The extent may be 0. sv_prologue() and
 * sv_check_guards() refuse sizes that make it negative, and in a claim the loop is then empty. */
sv_expr *sv_declare_var(sv_context *ctx, const char *name, sv_expr *extent);
/* How `symbol` is declared now; an undeclared one is an SV_INT_SYMBOL with no range. */
sv_status sv_declaration_of(sv_context *ctx, sv_expr *symbol, sv_declaration *declaration);

/* Until the scope ends, sv_parse() reads `name` as `value`, a number or a condition, which is returned. Such
 * a name may be given again. */
sv_expr *sv_let(sv_context *ctx, const char *name, sv_expr *value);
/* The same for NAME(ARGUMENT, ...). `body` is read now, as by sv_parse(), with `parameters` hiding any other
 * meaning of their names. */
sv_status sv_let_function(sv_context *ctx, const char *name, sv_names parameters, const char *body);
/* `answer`, with the names of sv_let() for the parts that `query` computes too, as cheaply. In the result,
 * such a name is a symbol that knows its value, like a kernel's temporary. */
sv_expr *sv_with_names(sv_context *ctx, sv_expr *query, sv_expr *answer);

/* The declared symbols, facts, masks and guards in scope, in the order stated. */
sv_status sv_premises(sv_context *ctx, sv_list *premises);

/* Takes a condition as a fact. Fails with SV_ERROR_CONTRADICTION if it is provably false. */
sv_status sv_assume(sv_context *ctx, sv_expr *condition);
/* Says that the kernel acts only at the steps where the condition holds. Queries use it as they use a fact,
 * but it rules out no size and no table: no prologue checks it, and sv_check_covers() finds the holes it
 * leaves. */
sv_status sv_mask(sv_context *ctx, sv_expr *condition);
/* Opens a scope, such as one for each kernel. */
sv_status sv_push(sv_context *ctx);
/* Closes the innermost scope, and forgets its declarations and facts. Expressions stay valid, and a forgotten
 * symbol is an undeclared integer again. Code that was made in the scope still has to run, so its guards,
 * assertions, precomputed sizes and seed stay, for as long as their sizes do. */
sv_status sv_pop(sv_context *ctx);
/* Closes the scope, and takes those back too: for a trial whose answers you discard. */
sv_status sv_rollback(sv_context *ctx);
/* How many scopes are open. */
size_t sv_scope_depth(const sv_context *ctx);

/* ---- Queries ----
 * Each fails with SV_ERROR_DIVISION if it meets a divisor that is always zero, or another operation that is
 * never defined. */

/* Only a claim is ever SV_PROVED_IF. */
typedef enum { SV_UNKNOWN, SV_PROVED, SV_REFUTED, SV_PROVED_IF } sv_verdict;

/* The signs that an expression may have, as a set of bits. */
enum { SV_NEGATIVE = 1, SV_ZERO = 2, SV_POSITIVE = 4 };

/* The cheapest equal expression found: fewest hard operations, then fewest operations. It never costs more
 * than `expr`, and is no wider. Unless that or the fuel has held it back, simplifying it again changes
 * nothing. Conditions are simplified too. A quotient by a size keeps the spelling that an earlier answer of
 * the scope gave it, and the cost is then counted beside that answer. */
sv_expr *sv_simplify(sv_context *ctx, sv_expr *expr);
/* SV_PROVED if true at every point, SV_REFUTED if false at every point. On failure, SV_UNKNOWN. */
sv_status sv_prove(sv_context *ctx, sv_expr *condition, sv_verdict *verdict);
/* Constant bounds, both included: SV_INT expressions, or NULL for an open end. */
sv_status sv_bounds(sv_context *ctx, sv_expr *expr, sv_expr **lo, sv_expr **hi);
/* Bounds over the sizes, such as 0 and n - 1, or NULL for an open end. They hold at every step of the loops
 * and for every `int`, and are defined wherever `expr` is. */
sv_status sv_bounds_in_sizes(sv_context *ctx, sv_expr *expr, sv_expr **lo, sv_expr **hi);
/* Every value of `expr` is `residue` plus a multiple of `modulus`. Both are SV_INT expressions. A modulus of
 * 1 says nothing, and 0 that there is one value. */
sv_status sv_congruence(sv_context *ctx, sv_expr *expr, sv_expr **modulus, sv_expr **residue);
/* The signs that are not ruled out. */
sv_status sv_sign(sv_context *ctx, sv_expr *expr, unsigned *signs);
/* The verdict on `expr % divisor == 0`. */
sv_status sv_is_multiple_of(sv_context *ctx, sv_expr *expr, sv_expr *divisor, sv_verdict *verdict);

typedef struct {
    sv_expr *condition;
    size_t source; /* the position of the first given condition by which it is needed */
} sv_requirement;

typedef struct {
    const sv_requirement *items;
    size_t count;
} sv_requirements;

/* Conditions that say the same as the given ones, where the facts hold: the multiple and the ends of each
 * symbol, and then what those leave unsaid. Both lists are tested in order. It has the fuel of a claim. */
sv_status sv_lowest_terms(sv_context *ctx, sv_expr *const *conditions, size_t count, sv_requirements *result);

/* ---- Width ----
 * Every expression that a call hands out is no wider than the query: if the facts or the stated width keep
 * the query within 32 or 64 bits, they keep the answer there too. Otherwise a value may be up to twice the
 * query's. docs/width.md has the exact promise. */

typedef enum {
    SV_WIDTH_OF_QUERY, /* the default, for a kernel whose index type is not known yet */
    SV_WIDTH_32,       /* the caller vouches that every value on the way to a query fits in int32_t ... */
    SV_WIDTH_64,       /* ... or in int64_t, and the answer is proved to fit too */
    SV_WIDTH_UNBOUNDED /* the cheapest answer, for integers that never wrap */
} sv_index_width;

/* Sets the width. It holds for the queries from now on, and survives sv_reset(). */
sv_status sv_set_index_width(sv_context *ctx, sv_index_width width);

/* ---- Reasons ----
 * Both calls take a query and its answer. For a proof, the answer is True or False; for bounds, the query is
 * the condition that they hold. */

typedef struct {
    const char *rule; /* a constant string: its name in rules/; or "range" or "proof", for a value that the
                         facts decide */
    sv_expr *from, *to;
    sv_list facts; /* the declarations and facts that the step takes, as conditions; a table as its symbol */
    SV_SPARE;
} sv_step;

typedef struct {
    const sv_step *steps; /* inner steps come before the step that they are part of */
    size_t step_count;
    sv_list facts; /* those that the answer takes */
    SV_SPARE;
} sv_explanation;

/* The steps and facts behind an answer. Repeats the query several times for each step, so it is far slower
 * than the query. */
sv_status sv_explain(sv_context *ctx, sv_expr *query, sv_expr *answer, sv_explanation *explanation);
/* An SMT-LIB script that echoes `label`, and is `unsat` exactly if `answer` is defined and equal to `query`
 * wherever the declarations, facts and guards hold and `query` is defined. Scripts can be joined into one
 * file. With `is_guard`, a query on sizes alone gets no help from the loops. */
const char *sv_smt_obligation(sv_context *ctx, const char *label, sv_expr *query, sv_expr *answer,
                              bool is_guard);

/* ---- Hints ---- */

/* Says where the declarations and guards that follow come from, such as "model.py:12". May be NULL. */
sv_status sv_set_origin(sv_context *ctx, const char *origin);
/* Declares a new size s0, s1, ... with the hint `example`. With `duck`, sizes that are equal in the example
 * input are taken to be equal always, and share one symbol, which is at least 2; an example of 0 or 1 gives
 * that constant. */
sv_expr *sv_allocate_size(sv_context *ctx, int64_t example, bool duck);
/* The value at the hints. A size with no hint takes `fallback`, moved into its range; with SV_NONE, it is an
 * SV_ERROR_NO_HINT. No guard is recorded, so use the value for tuning and never for correctness. */
sv_status sv_size_hint(sv_context *ctx, sv_expr *expr, int64_t fallback, int64_t *hint);
/* The same for `count` expressions. */
sv_status sv_size_hints(sv_context *ctx, sv_expr *const *exprs, size_t count, int64_t fallback,
                        int64_t *hints);

/* ---- Guards ----
 * A guard is a condition on sizes with hints, true at the hints, that must be checked before the compiled
 * code runs. Once recorded it is a fact. Deciding by hints that break a fact is an SV_ERROR_CONTRADICTION.
 * There are four ways to ask about a condition:
 *
 *   sv_prove               what is known with no guard
 *   sv_guard               the outcome at the hints, guarded if it is not known
 *   sv_guard_or            the same, with a default where there is no hint
 *   sv_assert_at_run_time  no question: it must hold, and is checked once the sizes exist */

typedef enum { SV_ZERO_GUARD, SV_POSITIVE_GUARD } sv_guard_kind;

typedef struct sv_guard_info sv_guard_info;

typedef struct {
    const sv_guard_info *const *items;
    size_t count;
} sv_guard_list;

/* A size that guards have left with one value. */
typedef struct {
    sv_expr *size, *value;
    sv_guard_list guards; /* those that it takes */
} sv_pin;

struct sv_guard_info {
    sv_guard_kind kind; /* expr == 0, or expr > 0 */
    sv_expr *expr;
    sv_expr *condition; /* the same, as a person would write it */
    const char *origin; /* may be NULL */
    bool is_assertion;
    const sv_pin *pins; /* the sizes that this guard was the last to pin */
    size_t pin_count;
};

/* Decides a condition by proof, or else by the hints with a guard. Fails with SV_ERROR_NO_HINT if the outcome
 * depends on a size with no hint. A condition on loop variables is decided only if guards can make it the
 * same at every step. */
sv_status sv_guard(sv_context *ctx, sv_expr *condition, bool *truth);
/* Where sv_guard() would fail for want of a hint, answers `fallback` and records nothing. */
sv_status sv_guard_or(sv_context *ctx, sv_expr *condition, bool fallback, bool *truth);
/* Takes a condition on sizes, with or without hints, as a fact, and lists it among the guards as an
 * assertion. */
sv_status sv_assert_at_run_time(sv_context *ctx, sv_expr *condition);

/* These guard that something holds, and fail with SV_ERROR_CONTRADICTION if it is false at the hints. */
sv_status sv_guard_true(sv_context *ctx, sv_expr *condition);
/* Guards a == b. */
sv_status sv_guard_equals(sv_context *ctx, sv_expr *a, sv_expr *b);
/* Guards a < b. */
sv_status sv_guard_lt(sv_context *ctx, sv_expr *a, sv_expr *b);
/* Guards a <= b. */
sv_status sv_guard_leq(sv_context *ctx, sv_expr *a, sv_expr *b);
/* Returns whichever of `a` and `b` is the lesser at the hints, and guards that it stays so. */
sv_expr *sv_guard_min(sv_context *ctx, sv_expr *a, sv_expr *b);
/* Likewise the greater. */
sv_expr *sv_guard_max(sv_context *ctx, sv_expr *a, sv_expr *b);
/* Gives the value at the hints, and guards that `expr` has it. */
sv_status sv_guard_static_shape(sv_context *ctx, sv_expr *expr, int64_t *value);

/* These answer true if the condition is proved, or holds at the hints and has been guarded. False promises
 * nothing and records nothing: it is also the answer where there is no hint, and where a frozen context would
 * need a guard. */
sv_status sv_maybe_guard(sv_context *ctx, sv_expr *condition, bool *holds);
/* For a == b. */
sv_status sv_maybe_guard_equals(sv_context *ctx, sv_expr *a, sv_expr *b, bool *holds);
/* For lists of one length with equal items. */
sv_status sv_maybe_guard_list_equals(sv_context *ctx, sv_list a, sv_list b, bool *holds);
/* For a < b. */
sv_status sv_maybe_guard_lt(sv_context *ctx, sv_expr *a, sv_expr *b, bool *holds);
/* For a <= b. */
sv_status sv_maybe_guard_leq(sv_context *ctx, sv_expr *a, sv_expr *b, bool *holds);
/* For expr % divisor == 0. */
sv_status sv_maybe_guard_multiple_of(sv_context *ctx, sv_expr *expr, sv_expr *divisor, bool *holds);

/* The guards and assertions in force, oldest first: all of them if `since` is 0, or those recorded after
 * sv_guard_mark() returned `since`. A guard that a later one implies is left out. */
sv_status sv_guards(sv_context *ctx, size_t since, sv_guard_list *guards);
/* Marks the present, for sv_guards(). */
size_t sv_guard_mark(const sv_context *ctx);
/* While frozen, a call that needs a new guard fails with SV_ERROR_FROZEN, and sv_simplify() does not
 * speculate. */
sv_status sv_freeze_guards(sv_context *ctx, bool frozen);
/* Changes the option `speculate`. A speculative guard leaves each of its sizes free to double or to halve. */
void sv_set_speculation(sv_context *ctx, bool speculate);
/* Whether the answers given so far hold at new sizes. `*failed` is NULL if they do. Otherwise it is a
 * declared range or a fact that the sizes break, in the form of a guard, or else the oldest guard that they
 * break. Every size in a guard needs a value; a fact or an assertion is checked if all of its symbols have
 * one. */
sv_status sv_check_guards(sv_context *ctx, const sv_binding *sizes, size_t count,
                          const sv_guard_info **failed);

/* ---- Strides ---- */

typedef struct {
    sv_expr *var;
    /* How much the index grows with each step of `var`; NULL if that depends on a loop variable or an `int`,
     * as in i // 2 and i*j. A stride that is not NULL is exact. */
    sv_expr *stride;
    /* The first step, from the point where every loop variable is 0. Equal to `stride` if that is exact. NULL
     * if the index is not defined there. */
    sv_expr *first_step;
    SV_SPARE;
} sv_stride;

/* The loop variables in scope, outermost first. */
sv_status sv_loop_vars(sv_context *ctx, sv_list *vars);
/* Fills strides[k] for vars.items[k]. Here and below, `vars` are loop variables in scope. A loop with one
 * step has the stride 0. */
sv_status sv_stride_vars(sv_context *ctx, sv_expr *index, sv_list vars, sv_stride *strides);
/* The index where all of `vars` are 0; SV_ERROR_DIVISION if it is not defined there. */
sv_expr *sv_offset_var(sv_context *ctx, sv_expr *index, sv_list vars);
/* The first steps at the hints, for tuning. An `int` counts as 0, and so does a step that has no hint or no
 * value. */
sv_status sv_stride_hints(sv_context *ctx, sv_expr *index, sv_list vars, int64_t *hints);
/* The positions in `vars`, from the smallest stride hint in magnitude to the largest, with those of 0 last.
 */
sv_status sv_stride_order(sv_context *ctx, sv_expr *index, sv_list vars, size_t *order);

/* ---- Loop fusion ---- */

/* A loop nest that does the work of the declared one. A fused variable is printed with the name of the last
 * member of its group, but is a symbol of its own, with its own range until the scope ends. So `indices` may
 * be simplified, bounded and compared as they are, and a query that mixes old variables with new is refused.
 * For strides, loops and kernels, first call sv_enter_nest. */
typedef struct {
    sv_list old_vars; /* the loops in scope, outermost first */
    size_t count;     /* of loops left */
    /* For each loop left, the old variables that it counts through in row-major order. A loop of extent 1 is
     * in no group. */
    const sv_list *groups;
    sv_list vars;       /* one for each group */
    sv_list sizes;      /* the new extents */
    sv_list indices;    /* the formulas over the new variables */
    sv_list old_values; /* each of `old_vars` in terms of the new variables */
    sv_list new_values; /* each of `vars` in terms of the old variables */
} sv_nest;

typedef struct {
    bool keep_innermost; /* fuse no loop with the innermost one whose extent is not 1 */
    size_t reduced;      /* so many of the innermost loops are a reduction, and fuse only with each other */
    SV_SPARE;
} sv_fusion_options;

/* Drops loops of extent 1, and fuses the others, adjacent or not, as far as the formulas need no more hard
 * operations than they were given with. A group takes the place of its last member, and loops linked by an
 * extent stay apart. The formulas may be conditions, and there may be none. `options` may be NULL.
 * Loops do not fuse if the count of their steps would be wider than the formulas and the extents. */
const sv_nest *sv_simplify_loops(sv_context *ctx, sv_list formulas, const sv_fusion_options *options);
/* Opens a scope, which sv_pop() closes. In it the loops are those of the nest, the names in a text mean its
 * variables and its kernel's temporaries, and an old variable that is fused away means its digit. */
sv_status sv_enter_nest(sv_context *ctx, const sv_nest *nest);
/* Rewrites an expression over the old variables as one over the new, by substitution alone. */
sv_expr *sv_reindex(sv_context *ctx, const sv_nest *nest, sv_expr *expr);
/* Of a list with one item for each old loop, the items of the loops that are left. */
sv_status sv_prune(sv_context *ctx, const sv_nest *nest, sv_list items, sv_list *kept);

/* A loop split in two. Its variable is length*tile + lane in the whole tiles, and tail_start + lane after
 * them. */
typedef struct {
    sv_expr *count; /* of whole tiles */
    sv_list whole;  /* the formulas, for tile < count and lane < length */
    sv_expr *tail_start, *tail_length;
    sv_list tail; /* the formulas, for lane < tail_length */
} sv_tiles;

/* Splits the loop of `var` into tiles of `length` steps, which is known to be positive. The whole tiles need
 * no mask, so a formula such as `var < extent` is True there. `tile` and `lane` are new names, and are left
 * undeclared. */
const sv_tiles *sv_split_loop(sv_context *ctx, sv_expr *var, sv_expr *length, const char *tile,
                              const char *lane, sv_list formulas);

/* ---- Kernels ---- */

typedef enum { SV_LOAD, SV_STORE, SV_REDUCTION, SV_INDEX_EXPR } sv_access_kind;

typedef struct {
    sv_access_kind kind; /* SV_REDUCTION stores a reduced value, so its index uses no reduced loop */
    sv_expr *index;
} sv_access;

typedef struct {
    sv_expr *symbol, *value;
} sv_definition;

typedef struct {
    const sv_definition *items;
    size_t count;
} sv_definitions;

/* Each definition may use those before it. */
typedef struct {
    const sv_nest *nest;        /* with no precomputed size or temporary in it */
    sv_definitions precomputed; /* those that this kernel uses; computed before the launch */
    sv_definitions temporaries; /* shared subexpressions, computed inside the loops */
    sv_list sizes;              /* of the loops of `nest`, over the precomputed sizes */
    sv_list indices;            /* one for each access, over both */
} sv_kernel;

/* Fuses the loops, simplifies every access, hoists what depends on sizes alone, and names what is shared.
 * Nothing leaves a Where or a condition that protects it from a division by zero or an overflow. Queries know
 * the value of each temporary. `options` may be NULL. */
const sv_kernel *sv_simplify_kernel(sv_context *ctx, const sv_access *accesses, size_t count,
                                    const sv_fusion_options *options);
/* The size ps0, ps1, ... that stands for an expression of sizes; the same one for equal expressions. A
 * literal or a symbol is returned as it is. It is computed even if the loops are empty, so a divisor that may
 * be 0 is made 1 there. */
sv_expr *sv_lookup_precomputed_size(sv_context *ctx, sv_expr *expr);
/* The precomputed sizes in scope, oldest first. */
sv_status sv_precomputed_sizes(sv_context *ctx, sv_definitions *sizes);

/* ---- Plans for a launch ----
 * docs/plans.md shows how a host runs one. A plan records no guard. */

typedef struct {
    int64_t lanes; /* of a vector: a power of two; 0 is 1 */
    /* If not 0, the host runs the innermost loop in blocks of so many steps, and masks the last one. */
    int64_t block;
    size_t reduced;         /* so many of the innermost loops are a reduction */
    bool keeps_loops;       /* none is fused or split */
    bool has_one_variant;   /* the one that needs no test */
    sv_definitions example; /* literals for sizes that have no hint; like hints, they only steer */
    SV_SPARE;
} sv_plan_options;

/* Loops that take the same steps as the declared ones. As with sv_nest, a new variable is a symbol of its
 * own, which lasts until the scope ends. */
typedef struct {
    sv_list vars, sizes; /* outermost first */
    size_t reduced;      /* so many of them are the reduction */
    sv_list indices;     /* the formulas over `vars` */
    sv_list old_values;  /* each loop variable in scope, in terms of `vars` */
    sv_list new_values;  /* each of `vars`, in terms of the loop variables in scope */
} sv_loops;

/* Splits a loop v < n into n // d outer steps and d inner ones, where that saves a division of the formulas
 * and n is proved to be a multiple of d. The innermost loop keeps at least `lanes` steps at the hints. The
 * steps keep their order. `options` may be NULL. */
const sv_loops *sv_split_at_divisors(sv_context *ctx, sv_list formulas, const sv_plan_options *options);

/* A temporary of a plan. It may use those before it. */
typedef struct {
    sv_expr *symbol, *value;
    size_t depth;     /* it is computed inside so many of the loops */
    bool is_uniform;  /* in all the lanes of a vector */
    bool is_unsigned; /* it is a division, and neither operand is negative */
    /* If not NULL, the value n // d is n*(2**(bits - 1) + multiplier) >> (bits - 1 + shift). Both are
     * precomputed. */
    sv_expr *multiplier, *shift;
} sv_placed_value;

typedef enum {
    SV_LANES_UNKNOWN,
    SV_LANES_UNIFORM,    /* one value in all lanes */
    SV_LANES_CONTIGUOUS, /* lane k has the value of lane 0, plus k */
} sv_lane_pattern;

typedef struct {
    sv_expr *index;
    sv_lane_pattern pattern;
    size_t along; /* the loop whose lanes are contiguous; those of the others are uniform */
    /* If not NULL, `index` is start + lane, and `start` is a multiple of `alignment`, the number of lanes. */
    sv_expr *start, *lane;
    int64_t alignment;
} sv_placed_access;

/* One way to compute the accesses. */
typedef struct {
    sv_list test; /* conditions on sizes, to be tried in order, under which it is right */
    int bits;     /* of a signed type that holds every value inside the loops: 32 or 64 */
    bool has_vectors;
    const int64_t *lanes; /* for each loop: 1, or a number of lanes that divides its extent */
    sv_list masks; /* for each loop, the condition that a step of a block is inside it; True if all are */
    sv_definitions precomputed; /* those that the loops, the test and the code use */
    const sv_placed_value *values;
    size_t value_count;
    const sv_placed_access *accesses; /* one for each that was given */
    size_t access_count;
} sv_variant;

typedef struct {
    const sv_loops *loops;
    sv_list sizes;              /* the extents to run, over the precomputed sizes */
    const sv_variant *variants; /* the fastest first; the last has no test */
    size_t count;
    sv_definitions precomputed; /* those of all the variants */
    sv_expr *choice; /* the place of the first whose test holds: a literal, or one more precomputed size */
} sv_plan;

/* Fuses the loops as sv_simplify_kernel() does, splits them at their divisors, and gives the variants of
 * their body. Every precomputed size is defined at all sizes, so sv_prologue() can compute it. `options` may
 * be NULL. */
const sv_plan *sv_plan_kernel(sv_context *ctx, const sv_access *accesses, size_t count,
                              const sv_plan_options *options);
/* A condition on sizes under which `number` is negative at no step, and which is true at the hints or at the
 * example of `options`. False if none is found. */
sv_expr *sv_test_for_natural(sv_context *ctx, sv_expr *number, const sv_plan_options *options);

typedef struct {
    const char *const *values, *const *accesses, *const *masks; /* one for each of the variant's */
} sv_variant_code;

/* The code of a variant, in its own type. In C and C++, a reciprocal of 64 bits needs `unsigned __int128`. */
const sv_variant_code *sv_print_variant(sv_context *ctx, const sv_plan *plan, size_t variant,
                                        sv_language language);

/* ---- Claims ----
 * SV_PROVED means at all sizes that the declarations and facts allow. A claim that needs a guard or an
 * assertion is SV_PROVED_IF, and so is any after an element has been read of a view that was made under one.
 * In a claim a negative extent is an empty loop, and a negative index is outside its tensor. A step at which
 * a mask, or a fact on a loop variable, has no value under the masks before it refutes every claim. */

typedef struct {
    /* Where the solver gives up, points are drawn at random. */
    uint64_t seed;  /* 0 is 1 */
    uint64_t draws; /* 0 is 10000 */
    bool wants_picture;
    SV_SPARE;
} sv_check_options;

typedef struct {
    sv_verdict verdict; /* here SV_REFUTED means that the claim is false somewhere */
    /* If so, the value of each symbol there, and of each entry of a table that is read, as an SV_LOOKUP. */
    sv_definitions at;
    uint64_t points; /* at which it was tested, if it is not proved */
    /* The value at `at` of each name of sv_let() that the claim uses. A condition is True or False. */
    sv_definitions parts;
    /* If two steps collide, `at` has the first. These have the second: its loop variables and `int`s. */
    sv_definitions other, other_parts;
    /* The values that two steps share; or for sv_check_covers() the place that is missed, or that a step
     * reaches outside the extent. */
    sv_list place;
    bool is_missed;
    bool is_undefined; /* at `at`, the claim divides by zero, reads outside a table, or the like */
    /* For sv_check_injective() and sv_check_covers(), if it is wanted and the layout is small: lines of text
     * that show which step reaches which place, at `at` or else at the hints. Otherwise NULL. */
    const char *picture;
    /* Unless it is refuted, conditions that imply the claim. Each needs only the facts on sizes, so
     * sv_smt_obligation() takes it with `is_guard`. For sv_check_injective() and sv_check_covers() alone; the
     * latter gives none that would settle a claim which is open, or proved by trying every step. */
    sv_list lemmas;
    sv_list needs; /* the conditions of SV_PROVED_IF */
    sv_expr *mask; /* with `is_undefined`: the mask or the extent that has no value, if the claim is not to
                      blame */
} sv_finding;

/* Proves that a condition is defined and true at every point, or else looks for a small counterexample. One
 * that is returned has been evaluated. `options` may be NULL. */
const sv_finding *sv_check(sv_context *ctx, sv_expr *claim, const sv_check_options *options);
/* The claim that, at the same sizes and tables, no two steps of the loops give the same `values`. Facts
 * on loop variables count as masks, and an `int` may differ between the steps. */
const sv_finding *sv_check_injective(sv_context *ctx, sv_list values, const sv_check_options *options);
/* The claim that any two steps which give the same `place` have the same `owners`, such as program ids. */
const sv_finding *sv_check_exclusive(sv_context *ctx, sv_expr *place, sv_list owners,
                                     const sv_check_options *options);
/* The claim that at all sizes, also those that leave a loop empty, the values over the steps are exactly 0 to
 * `extent` - 1. The extent uses sizes and tables alone. */
const sv_finding *sv_check_covers(sv_context *ctx, sv_expr *value, sv_expr *extent,
                                  const sv_check_options *options);
/* Looks for a point at which `condition` is defined and true: SV_PROVED says that there is none.
 * It explains sv_prove(), so the guards are facts to it. With a point for a condition and one for its
 * opposite, an SV_UNKNOWN of sv_prove() means that it varies. */
const sv_finding *sv_find_example(sv_context *ctx, sv_expr *condition, const sv_check_options *options);

/* ---- Vector lanes and index width ---- */

/* The pattern that is proved for every block of `lanes` steps of `var` that starts at a multiple of `lanes`,
 * over the steps that are within the loop. An `int` may differ from lane to lane. */
sv_status sv_lanes(sv_context *ctx, sv_expr *index, sv_expr *var, int64_t lanes, sv_lane_pattern *pattern);

typedef struct {
    bool fits; /* proved, with no new guard */
    sv_list
        guards; /* if not: conditions, true at the hints, that would make it fit; empty if none are found */
    sv_expr *culprit; /* if not: a subexpression that may be too large */
    SV_SPARE;
} sv_width;

/* Whether int32_t holds every constant and intermediate value of `index` as it is written, with sums and
 * products taken from the left. Records no guard. */
sv_status sv_fits_32_bits(sv_context *ctx, sv_expr *index, sv_width *width);

/* ---- Generated code ---- */

/* `expr` as an expression of the language, with the same value wherever the facts hold. It uses a bare `/` or
 * `%` that truncates only on operands that are proved not to be negative. Outside Python, every intermediate
 * value must fit in 64 bits, and a constant that does not is SV_ERROR_LIMIT. Past SV_LARGEST_TREE nodes it
 * has temporaries, as docs/printers.md shows. */
const char *sv_print_as(sv_context *ctx, sv_expr *expr, sv_language language);
/* The same for code that runs where the facts may not hold, such as a guard or an extent. It relies only on
 * the declared ranges, and on loop variables not being negative. */
const char *sv_print_without_facts(sv_context *ctx, sv_expr *expr, sv_language language);
/* The identifier that all generated code uses for a symbol or tensor: its name, unless that would clash. */
const char *sv_name_in(sv_context *ctx, const char *name, sv_language language);
/* The imports, includes and helpers that the text of sv_print_as() may rely on; NULL if there is no such
 * language. */
const char *sv_preamble(sv_language language);

typedef struct {
    sv_language language; /* not SV_TRITON */
    const char *function; /* its name, which the language must not reserve; NULL is "prologue" */
    bool statements_only; /* no function around them, for a host's own wrapper; only these define the views */
    bool lazy;            /* with SV_CPP and an operator: the shape function of a lazy tensor back end */
    /* With `statements_only`: sizes that the host has already, in variables named as by sv_name_in(). They
     * are checked, and not bound. May be NULL. */
    const sv_list *given_sizes;
    SV_SPARE_LESS(1);
} sv_prologue_options;

/* Code that binds the sizes from the inputs, checks every rank, size, stride, range, fact and guard, and
 * computes the precomputed sizes, the named views and the output shapes. docs/prologues.md gives its
 * signature in each language. */
const char *sv_prologue(sv_context *ctx, const sv_prologue_options *options);
/* Declares `seed`, an `int` in 0..2147483647, which the prologue then draws at random for each
 * call. */
sv_expr *sv_random_seed(sv_context *ctx);

/* ---- Problem text ----
 * The statements of docs/language.md, as `sizevars simplify` runs them. */

typedef enum {
    SV_FIELD_NULL,
    SV_FIELD_STRING,
    SV_FIELD_LITERAL, /* an integer of any length, `true` or `false` */
    SV_FIELD_LIST,
    SV_FIELD_OBJECT
} sv_field_kind;

/* One value in an answer, with the key and the text that it has in JSON. */
typedef struct sv_field sv_field;
struct sv_field {
    sv_field_kind kind;
    const char *key;       /* NULL in a list */
    const char *text;      /* of a string or a literal */
    sv_expr *expr;         /* what `text` spells, if that is an expression */
    const sv_field *first; /* of a list or an object */
    const sv_field *next;
};

/* The outcome of one statement. It lives until the handler returns. */
typedef struct {
    size_t line;    /* where the statement starts, from 1 */
    const char *op; /* its keyword; "simplify" for a bare expression; "skipped" for the first after a failed
                       premise */
    const char *statement;  /* as it is written */
    sv_status status;       /* if it is not SV_OK, the field "error" has the message */
    const sv_field *fields; /* an object */
    const char *text;       /* what the command writes to standard output: whole lines, or "" */
    const char *diagnostic; /* what it writes to standard error, likewise */
} sv_answer;

/* What an answer says: `query` equals `answer` wherever it is defined. See sv_smt_obligation(). */
typedef struct {
    size_t line;
    sv_expr *query, *answer;
    bool is_guard;
    bool is_open; /* the statement asked for this, and it is neither proved nor refuted */
} sv_claim;

typedef struct {
    /* Is told of every statement, and returns false to stop the run. It may make any call on the context but
     * sv_destroy(). */
    bool (*on_answer)(void *user, const sv_answer *answer);
    /* Is told of each claim, while the facts that it rests on are in scope. False fails the statement. */
    bool (*on_claim)(void *user, const sv_claim *claim);
    /* Gives the text that follows, as read(2) does: 0 ends it, and -1 fails the run. It is called only when a
     * line is needed. */
    size_t (*read)(void *user, char *buffer, size_t capacity);
    void *user;

    const char *file; /* for messages and origins; NULL is "<text>" */
    bool json;        /* `text` is a JSON object ... */
    bool names_file;  /* ... with the key "file" */
    bool as_code;     /* expressions are written as code in `language` */
    sv_language language;
    bool explains;           /* `simplify` and `prove` list their steps */
    sv_check_options checks; /* for `check` and the other claims */

    bool semicolons;     /* `;` ends a line too */
    bool one_problem;    /* a second `case` is an error */
    const char *label;   /* if not NULL, only the case with this label is run */
    const char *keyword; /* if not NULL, every line is a statement of this kind, without the keyword */
    /* As in docs/serve.md: each line has one answer, a failure skips nothing, and `reset` is a statement.
     */
    bool serves;
    bool compacts; /* sv_compact() is called between statements, whenever the context has doubled */
    SV_SPARE;
} sv_run_options;

/* Runs the statements of `text`, which may be NULL, and then those that `read` gives. They add to what the
 * context holds, and `case` calls sv_reset(). With no `on_answer`, or no `options`, the first failure ends
 * the run and is returned. With one, the run fails only if it cannot go on. */
sv_status sv_run(sv_context *ctx, const char *text, const sv_run_options *options);
/* The member of an object that has this key, or NULL. Accepts NULL. */
const sv_field *sv_field_named(const sv_field *object, const char *key);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#include "sizevars_tensors.h"

#endif
