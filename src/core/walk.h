/* Tools for passes over expressions that call the engine on the way, which overwrites the marks in the nodes.
 */
#ifndef SV_CORE_WALK_H
#define SV_CORE_WALK_H

#include "core/expr.h"

/* The record of `size` bytes that a table keeps for something interned; zero at first. `qualifier` is the
 * second half of the key, and may be NULL. */
void *note_for(Context *ctx, Table *notes, const Entry *key, const Entry *qualifier, size_t size);
#define NOTE_FOR(ctx, notes, key, qualifier, Type)                                                           \
    ((Type *)note_for(ctx, notes, &(key)->entry, (const Entry *)(qualifier), sizeof(Type)))

/* The distinct subexpressions of `roots`, each after its operands. */
Exprs subexpressions_of(Context *ctx, Exprs roots);

typedef struct {
    bool is_lazy;         /* a name computes its part at once, so one that may be skipped gets none */
    uint32_t most_copies; /* a part that is written no more often than this gets none; 0 stands for 1 */
    /* If not NULL, tells the parts that have a name already. */
    bool (*has_name)(Context *ctx, void *data, const Expr *part);
    void *data;
    /* If not NULL, counts the parts seen over all arms, and fails past SV_MAX_IN_ARMS. Arms that share a part
     * only with each other each write it again, so that can grow exponentially. */
    uint64_t *work;
} Naming;

/* The parts that are worth a name where `expr` is written out, each after its operands: none unless it has
 * more than SV_LARGEST_TREE nodes. */
Exprs parts_to_name(Context *ctx, Expr *expr, const Naming *naming);

/* a - b is stored as a + (-b), but it computes b. */
static inline Expr *computed_operand(const Expr *expr, uint32_t index) {
    Expr *operand = expr->operands[index];
    return expr->kind == SV_ADD && index > 0 && operand->kind == SV_NEG ? operand->operands[0] : operand;
}

/* Work under conditions follows the tree of an expression, and not its graph. So an operand with more nodes
 * than this is read without the conditions under which it is evaluated. */
enum { LARGEST_CASE = 1000 };

/* A bypass of a subexpression is a condition under which it is not evaluated; NULL stands for False. This
 * extends the bypass of a node to its operand `index`, from the operands before that one. */
Expr *bypass_of_operand(Context *ctx, Expr *bypass, sv_kind kind, Expr *const *operands, uint32_t index);
/* The condition that `claim` holds unless it is bypassed. */
Expr *unless_bypassed(Context *ctx, Expr *bypass, Expr *claim);

/* Whether it divides by the literal 0, which the engine refuses. */
bool has_zero_divisor(Context *ctx, Expr *expr);
/* The condition under which this operation has a value if its operands do; NULL if it always has. */
Expr *domain_of(Context *ctx, Expr *expr);
/* For an operation whose domain is empty. */
_Noreturn void fail_undefined(Context *ctx, Expr *expr);
/* Interval arithmetic on a tree. `known` keeps the results. `narrow` gets each part but the literals, with
 * the range that its operands give, and returns one that holds its value. */
Range interval_of(Context *ctx, Table *known, Expr *expr, Range (*narrow)(Context *, Expr *, Range));
/* The same by the declarations alone. */
Range declared_interval(Context *ctx, Table *known, Expr *expr);
/* The same for a short expression of sums, products and quotients by positive numbers, which is defined
 * everywhere. Any other has no lower end. */
Range plain_interval(Context *ctx, const Expr *expr);
/* The condition, itself always defined, under which all of `expr` has a value; NULL if it always has. */
Expr *definedness_of(Context *ctx, Expr *expr);
/* The same where a negative index is outside its tensor. */
Expr *definedness_in_claim(Context *ctx, Expr *expr);

#endif
