/* A point as a person reads it. */
#include "core/walk.h"
#include "engine/points/points.h"

typedef VEC(sv_definition) Definitions;

static void describe_table(Context *ctx, Expr *table, Exprs parts, Definitions *point) {
    Cells cells = {0};
    for (uint32_t i = 0; i < parts.count; i++) {
        Expr *part = parts.items[i];
        Cell cell;
        if (part->kind == SV_LOOKUP && part->operands[0] == table &&
            evaluate_at_point(ctx, part->operands[1], &cell.index) &&
            evaluate_at_point(ctx, part, &cell.value))
            cells_insert(ctx, &cells, cell);
    }
    for (uint32_t i = 0; i < cells.count; i++)
        VEC_PUSH(ctx, *point,
                 {expr_binary(ctx, SV_LOOKUP, table, expr_int(ctx, cells.items[i].index)),
                  expr_int(ctx, cells.items[i].value)});
}

sv_definitions describe_point(Context *ctx, Exprs symbols, Exprs readers) {
    Definitions point = {0};
    Exprs parts = subexpressions_of(ctx, readers);
    for (uint32_t i = 0; i < symbols.count; i++) {
        Num value = NUM(0);
        if (table_of(symbols.items[i]))
            describe_table(ctx, symbols.items[i], parts, &point);
        else if (evaluate_at_point(ctx, in_declared_symbols(ctx, symbols.items[i]), &value))
            VEC_PUSH(ctx, point, {symbols.items[i], expr_int(ctx, value)});
    }
    return (sv_definitions){point.items, point.count};
}

sv_definitions in_names_of(Context *ctx, sv_definitions point, Expr *query) {
    if (!query->has_local)
        return point;
    Exprs asked = {0};
    expr_collect_symbols(ctx, expand_definitions(ctx, query), &asked);
    Definitions named = {0};
    for (size_t i = 0; i < point.count; i++) {
        sv_definition item = point.items[i];
        Num value;
        for (uint32_t k = 0; k < asked.count; k++)
            if (asked.items[k]->symbol->namesake == point.items[i].symbol &&
                evaluate_at_point(ctx, in_declared_symbols(ctx, asked.items[k]), &value))
                item = (sv_definition){asked.items[k], expr_int(ctx, value)};
        VEC_PUSH(ctx, named, item);
    }
    return (sv_definitions){named.items, named.count};
}
