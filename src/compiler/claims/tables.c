/* Declaring a table. */
#include "compiler/claims/claims.h"
#include "compiler/guards/guards.h"
#include "core/text.h"
#include "core/walk.h"
#include "engine/engine.h"
#include "syntax/print.h"

/* The parts of its shape are defined, and unless it is empty there are values enough to fill it. */
static Exprs conditions_of(Context *ctx, const TableShape *table) {
    Exprs conditions = {0};
    Expr *parts[] = {table->length, table->ends[0], table->ends[1]};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i] && !has_only_sizes(ctx, parts[i]))
            fail_on(ctx, parts[i], SV_ERROR_ARGUMENT, "the length and the range of a table use sizes alone");
        Expr *defined = parts[i] ? definedness_of(ctx, parts[i]) : NULL;
        if (defined)
            VEC_PUSH(ctx, conditions, defined);
    }
    Expr *zero = expr_int(ctx, NUM(0));
    VEC_PUSH(ctx, conditions, expr_binary(ctx, SV_GE, table->length, zero));
    if (parts[1] && parts[2]) {
        Expr *span = expr_binary(ctx, SV_ADD, expr_sub(ctx, parts[2], parts[1]), expr_int(ctx, NUM(1)));
        Expr *has_room = table->is_distinct ? expr_binary(ctx, SV_LE, table->length, span)
                                            : expr_binary(ctx, SV_LE, parts[1], parts[2]);
        VEC_PUSH(ctx, conditions,
                 expr_binary(ctx, SV_OR, expr_binary(ctx, SV_EQ, table->length, zero), has_room));
    }
    return conditions;
}

/* A claim takes the facts without the guards, so no guard helps to spell one. */
void declare_table(Context *ctx, Expr *symbol, Declaration *declaration, TableShape *table) {
    Exprs conditions = conditions_of(ctx, table);
    for (uint32_t i = 0; i < conditions.count; i++) {
        leave_loops(ctx);
        sv_verdict verdict = ask(ctx, conditions.items[i], FOR_A_RULE);
        if (verdict == SV_REFUTED)
            fail_on(ctx, symbol, SV_ERROR_CONTRADICTION, "there is no such table, as `%.200s` is false",
                    expr_string(ctx, conditions.items[i]));
        if (verdict == SV_UNKNOWN)
            assume_consistent(ctx, latest_guard_number(ctx) ? conditions.items[i]
                                                            : simplify(ctx, conditions.items[i]));
    }
    for (int side = 0; side < 2; side++)
        if (table->ends[side])
            VEC_PUSH(ctx, conditions, mentioning(ctx, table->ends[side]));
    table->existence = expr_node(ctx, SV_AND, conditions.items, conditions.count);
    declaration->table = table;
    scopes_declare(ctx, symbol, declaration);
}

void check_reads_of_extent(Context *ctx, Expr *extent) {
    enum { FEW_DRAWS = 100 };
    sv_finding finding = extent->has_lookup
                             ? seek_undefined(ctx, extent, &(sv_check_options){.draws = FEW_DRAWS})
                             : (sv_finding){0};
    if (finding.verdict != SV_REFUTED)
        return;
    Text point = {0};
    for (size_t i = 0; i < finding.at.count; i++)
        text_format(ctx, &point, "%s%s = %s", i ? ", " : "", expr_string(ctx, finding.at.items[i].symbol),
                    expr_string(ctx, finding.at.items[i].value));
    fail_on(ctx, extent, SV_ERROR_DIVISION,
            "the extent reads outside a table, or is otherwise undefined, at [%.600s]", text_string(&point));
}
