/* A fuzzing problem: declarations, facts and one query. It is plain data whose expressions live in a context.
 */
#ifndef SV_TOOLS_FUZZER_PROBLEM_H
#define SV_TOOLS_FUZZER_PROBLEM_H

#include <stdio.h>

#include "sizevars.h"

#define MAX_SYMBOLS 48
enum { MAX_FACTS = 4 };

typedef enum {
    QUERY_SIMPLIFY,
    QUERY_PROVE,
    QUERY_BOUNDS,
    QUERY_SIGN,
    QUERY_MULTIPLE,
    QUERY_SPECULATE,
    QUERY_GUARD,
    QUERY_LOOPS,
    QUERY_CHECK,
    QUERY_RANGE,
    QUERY_INJECTIVE,
    QUERY_EXCLUSIVE,
    QUERY_COVERS,
} QueryKind;

typedef struct {
    sv_expr *symbol;
    sv_declaration declaration;
    sv_expr *witness; /* its value at one point where every declaration and fact holds */
} ProblemSymbol;

typedef struct {
    sv_context *ctx;
    uint64_t seed; /* also picks the points at which answers are checked */
    ProblemSymbol symbols[MAX_SYMBOLS];
    sv_expr *facts[MAX_FACTS];
    bool is_mask[MAX_FACTS]; /* it is stated with `mask` */
    int symbol_count, fact_count;
    QueryKind kind;
    sv_index_width width;
    sv_expr *query; /* for QUERY_MULTIPLE, an SV_MOD of the expression and the divisor */
    sv_expr
        *second; /* the extent of `covers`, the owner of `exclusive`, or any second value of `injective` */
} Problem;

/* The position of `symbol`, or -1. A fused variable takes the place of the one whose name it has. */
int problem_find(const Problem *problem, const sv_expr *symbol);
/* Whether it is one of the problem's tables, and so no number. */
bool is_table_of(const Problem *problem, const sv_expr *expr);
/* Whether `part` is in `expr`, which may be NULL. */
bool mentions(const sv_expr *expr, const sv_expr *part);
/* Whether fact `index` says at which steps the kernel acts: it is a mask, or uses a loop variable. */
bool picks_steps(const Problem *problem, int index);
/* A lookup can be built only while its table is in scope. This declares one that says nothing of the sizes.
 */
void declare_stand_in_table(sv_context *ctx, const char *name);
/* Opens a scope with a stand-in for each table. sv_rollback() closes it. */
void open_tables(const Problem *problem, sv_context *ctx);

/* Gives the declarations and facts to the problem's context. On failure `refused` is the fact or extent. */
sv_status problem_load(const Problem *problem, sv_expr **refused);
/* The same problem in another context, by way of its text. */
Problem problem_copy(const Problem *problem, sv_context *ctx);
/* Writes a problem file, and returns its number of lines. A query that the file format lacks becomes the
 * nearest one that it has. */
size_t problem_write(const Problem *problem, FILE *out);

#endif
