/* Expressions as users write and read them: immutable, interned trees that keep their spelling.
 * The engine reasons on polynomials (poly.h) and turns its answers back into these. */
#ifndef SV_CORE_EXPR_H
#define SV_CORE_EXPR_H

#include "core/operators.h"

/* The engine keeps its own forms of an expression in the nodes. */
typedef struct Poly Poly;
typedef struct Atom Atom;

/* All are expressions of sizes. */
typedef struct {
    Expr *length;
    Expr *ends[2]; /* the least and the greatest value; NULL for an open end */
    bool is_sorted, is_distinct;
    Expr *existence; /* the condition that there is such a table; it names all of those sizes */
} TableShape;

/* A name with parameters. */
typedef struct {
    sv_list parameters;
    Expr *body;
} Formula;

/* What a name stands for in the current scope. */
typedef struct {
    sv_symbol_kind kind;
    Range range;
    bool has_hint;
    bool has_steps; /* a loop variable has its samples from when it is first entered */
    Num hint;
    Expr *extent;     /* of a loop variable */
    Num least_extent; /* by its plain interval */
    const TableShape *table;
    Poly *table_ends[2];
    const char *origin;
    Atom *atom;
} Declaration;

typedef struct Symbol {
    Entry entry;
    const char *name;

    Expr *expr;
    Declaration *declaration; /* NULL while the name is an undeclared integer */
    Atom *undeclared_atom;
    Num value; /* given by the caller, if `binding` is the latest */
    Stamp binding;
    Num trial_value;        /* at a point that the library is trying */
    Expr *definition;       /* the value of a precomputed size or a temporary */
    Expr *alias;            /* what the name is read as, if not as this symbol */
    const Formula *formula; /* what a call of the name is read as */

    /* A fused variable or a temporary is local to a kernel: it is printed as its namesake, but is another
     * symbol. */
    Expr *namesake;
    Expr *flat;                     /* of a fused variable: its value in the variables that it replaces */
    const struct Mention *mentions; /* the facts and extents in scope that use the name */
} Symbol;

struct sv_expr {
    Entry entry; /* the hash ignores the order of operands that commute, so that costs can go by it */
    uint8_t kind;
    bool is_answer_given; /* `answer` has gone to the user */
    union {
        struct {
            bool has_local : 1; /* one of its symbols is local to a kernel */
            bool has_bitwise : 1, has_shift : 1, has_lookup : 1, has_lazy : 1;
            bool has_hard : 1;            /* a division or a choice */
            bool has_nested_division : 1; /* one whose dividend is a quotient */
            bool has_neutral : 1;         /* an operand that does nothing, as in 0 + x */
            bool is_nonlinear : 1;        /* it multiplies or divides by more than a literal */
        };
        uint16_t contents; /* all of those, which a node inherits from its operands */
    };
    uint16_t depth;
    uint32_t count;
    uint32_t size; /* nodes when written out; saturates */
    union {
        Num value;
        Symbol *symbol;
    };
    Stamp visit; /* the traversal that last came here, and what it left */
    union {
        Expr *image;
        Num number;
        const void *note;
    };
    Stamp normal_stamp, hold_stamp, answer_stamp;
    Poly *normal;
    Expr *answer;
    Expr *assumed; /* True or False while a fact says so in these very words */
    Expr *operands[];
};

static inline bool expr_is_condition(const Expr *expr) {
    return has_trait(expr->kind, IS_CONDITION);
}

static inline bool expr_is_comparison(const Expr *expr) {
    return has_trait(expr->kind, IS_COMPARISON);
}

static inline bool expr_is_division(const Expr *expr) {
    return has_trait(expr->kind, IS_DIVISION);
}

static inline bool expr_is_int(const Expr *expr, int64_t small) {
    return expr->kind == SV_INT && num_is(expr->value, small);
}

/* Whether operand `index` of such a node does nothing. */
static inline bool is_neutral(sv_kind kind, const Expr *operand, uint32_t index) {
    if (kind == SV_ADD)
        return expr_is_int(operand, 0);
    return expr_is_int(operand, 1) &&
           (kind == SV_MUL || (index == 1 && (kind == SV_FLOORDIV || kind == SV_POW)));
}

/* Whether a later operand of a sum, such as -3*x, is printed as subtracting a product. */
static inline bool has_negative_scale(const Expr *operand) {
    return operand->kind == SV_MUL && operand->operands[0]->kind == SV_INT &&
           num_sign(operand->operands[0]->value) < 0;
}

static inline bool is_loop_symbol(const Expr *expr) {
    return expr->kind == SV_SYMBOL && expr->symbol->declaration && expr->symbol->declaration->extent;
}

static inline bool is_size_symbol(const Expr *expr) {
    return expr->kind == SV_SYMBOL && expr->symbol->declaration &&
           expr->symbol->declaration->kind == SV_SIZE_SYMBOL;
}

/* NULL unless `expr` is a table in scope. */
static inline const TableShape *table_of(const Expr *expr) {
    return expr->kind == SV_SYMBOL && expr->symbol->declaration ? expr->symbol->declaration->table : NULL;
}

Expr *expr_int(Context *ctx, Num value);
/* A literal 0 that no text spells. An index is compared with it where a negative one counts from the end. */
Expr *expr_first_index(Context *ctx);
bool is_first_index(const Expr *expr);
Expr *expr_bool(Context *ctx, bool value);
Expr *expr_symbol(Context *ctx, const char *name, size_t length);
/* NULL if the name has never been used. */
Symbol *symbol_find(Context *ctx, const char *name, size_t length);

/* The same symbol for the same arguments. */
Expr *expr_temporary(Context *ctx, Expr *namesake, Expr *value);
Expr *expr_fused_variable(Context *ctx, Expr *namesake, Expr *flat);

/* Whether this context made the expression, since it was last reset or compacted. */
bool expr_is_own(const Context *ctx, const Expr *expr);
/* While the context is being rebuilt: the same expression in the new one. Accepts NULL, and its own. */
Expr *expr_import(Context *ctx, Expr *expr);
sv_list list_import(Context *ctx, sv_list list);

/* Trusts the number and types of its operands. One operand of an n-ary kind is returned as it is. */
Expr *expr_node(Context *ctx, sv_kind kind, Expr *const *operands, uint32_t count);
/* The same on the operand stack from `base` up, which it pops. */
Expr *expr_from_stack(Context *ctx, sv_kind kind, uint32_t base);
Expr *expr_unary(Context *ctx, sv_kind kind, Expr *operand);
/* Extends `left` when that is a short node of the same n-ary kind. */
Expr *expr_binary(Context *ctx, sv_kind kind, Expr *left, Expr *right);
Expr *expr_sub(Context *ctx, Expr *left, Expr *right);
Expr *expr_where(Context *ctx, Expr *condition, Expr *then, Expr *otherwise);
Expr *expr_ceil_div(Context *ctx, Expr *dividend, Expr *divisor);
Expr *expr_modular_indexing(Context *ctx, Expr *base, Expr *divisor, Expr *modulus);
/* True and False for no conditions. */
Expr *all_of(Context *ctx, Exprs conditions);
Expr *any_of(Context *ctx, Exprs conditions);
/* The opposite condition, with a comparison flipped. */
Expr *expr_negate(Context *ctx, Expr *condition);
/* As in Python, a condition counts as 1 or 0. */
Expr *expr_as_number(Context *ctx, Expr *expr);

/* A measure of the work that it takes: the distinct nodes, or for a small one all of them. */
uint32_t node_count_of(Context *ctx, Expr *expr);

/* Replaces each of `from` with its partner in `to`, all at once. */
Expr *expr_substitute(Context *ctx, Expr *expr, Expr *const *from, Expr *const *to, size_t count);
/* Puts its value for each precomputed size and temporary. */
Expr *expand_definitions(Context *ctx, Expr *expr);
/* The same, and writes each fused variable in the variables that it replaces. */
Expr *in_declared_symbols(Context *ctx, Expr *expr);
/* Appends the distinct symbols of `expr` to `symbols`. */
void expr_collect_symbols(Context *ctx, Expr *expr, Exprs *symbols);

/* The first symbol of `expr` that fails the test, or NULL. */
Expr *expr_find_symbol_failing(Context *ctx, Expr *expr,
                               bool (*test)(const Context *ctx, const Expr *symbol));

bool has_only_sizes(Context *ctx, Expr *expr);
/* Whether it has only sizes and tables. */
bool is_fixed_at_launch(Context *ctx, Expr *expr);
bool has_loop_variable(Context *ctx, Expr *expr);
bool expr_uses(Context *ctx, Expr *expr, const Expr *symbol);

/* Gives a symbol's value, or fails. */
typedef Num (*Lookup)(Context *ctx, Expr *symbol, const void *data);
/* False where it is undefined. A condition has the value 1 or 0. */
bool expr_evaluate(Context *ctx, Expr *expr, Lookup lookup, const void *data, Num *value);
/* The same, but widens `seen` to hold every value on the way. */
bool expr_trace(Context *ctx, Expr *expr, Lookup lookup, const void *data, Range *seen);

/* The cost of docs/language.md, counted over the distinct subexpressions of all `count` expressions. */
sv_cost expr_cost(Context *ctx, Expr *const *exprs, size_t count);
/* x // c and x % c need one quotient, and so do x // a % b and x // (a*b). */
uint64_t hash_of_quotient(const Expr *division);
/* The first, unless the second costs less. */
Expr *cheaper_of(Context *ctx, Expr *a, Expr *b);

static inline bool costs_less(sv_cost a, sv_cost b) {
    return a.hard != b.hard ? a.hard < b.hard : a.operations < b.operations;
}

#endif
