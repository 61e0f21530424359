/* Claims about a kernel's formulas: a proof, or else a counterexample. docs/prover.md describes the methods.
 */
#ifndef SV_COMPILER_CLAIMS_CLAIMS_H
#define SV_COMPILER_CLAIMS_CLAIMS_H

#include "engine/engine.h"

typedef struct {
    enum { CLAIM_HOLDS, CLAIM_INJECTIVE, CLAIM_EXCLUSIVE, CLAIM_COVERS } kind;
    sv_list values; /* the condition; the values; the place and its owners; or the value and the extent */
} KernelClaim;

/* verdict.c: `options` is not NULL, here and below. */
sv_finding verdict_on(Context *ctx, KernelClaim claim, const sv_check_options *options);

/* check.c. These take guards as facts, and find no step where a mask is undefined. */
sv_finding check_claim(Context *ctx, Expr *claim, const sv_check_options *options);
/* Here SV_REFUTED means that there is a point at which `condition` holds. That is then the current point. */
sv_finding find_example(Context *ctx, Expr *condition, const sv_check_options *options);
/* The same for a point at which `expr` is undefined. */
sv_finding seek_undefined(Context *ctx, Expr *expr, const sv_check_options *options);
sv_finding finding_of(Witness witness);
/* A condition that always holds, and makes a point give a value to each symbol of `expr`. */
Expr *mentioning(Context *ctx, Expr *expr);

/* injective.c and covers.c */
sv_finding check_injective(Context *ctx, sv_list values, const sv_check_options *options);
sv_finding check_exclusive(Context *ctx, sv_list place_and_owners, const sv_check_options *options);
sv_finding check_covers(Context *ctx, Expr *value, Expr *extent, const sv_check_options *options);

/* names.c */
void name_value(Context *ctx, Expr *name, Expr *value);
void name_formula(Context *ctx, Expr *name, Formula formula);
bool has_names(const Context *ctx);
/* The names whose values are part of `expr`, with those values at the current point. */
sv_definitions named_parts(Context *ctx, Expr *expr);
/* See sv_with_names(). */
Expr *with_names(Context *ctx, Expr *query, Expr *answer);

/* tables.c */
/* `declaration` has a table, but for its `existence`. */
void declare_table(Context *ctx, Expr *symbol, Declaration *declaration, TableShape *table);
/* Fails if `extent` is found to read outside a table, as its loop would silently have no steps there. */
void check_reads_of_extent(Context *ctx, Expr *extent);

#endif
