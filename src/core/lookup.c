#include "core/lookup.h"

#include "core/walk.h"

/* Far from any number that a search gives to a symbol. */
#define FIRST_NUMBER ((INT64_C(5) << 58) + 12345)

/* ---- Laws ---- */

static Expr *implies(Context *ctx, Expr *condition, Expr *consequence) {
    return condition ? expr_binary(ctx, SV_OR, expr_negate(ctx, condition), consequence) : consequence;
}

/* In a table that rises strictly, a value leaves room for those before it and after it. */
Expr *law_of_lookup(Context *ctx, Expr *lookup) {
    const TableShape *table = table_of(lookup->operands[0]);
    Expr *law = expr_bool(ctx, true);
    for (int side = 0; table && side < 2; side++) {
        Expr *end = table->ends[side];
        if (end && table->is_sorted && table->is_distinct) {
            end = expr_binary(ctx, SV_ADD, end, lookup->operands[1]);
            end = side ? expr_sub(ctx, end, expr_sub(ctx, table->length, expr_int(ctx, NUM(1)))) : end;
        }
        if (end)
            law = expr_binary(ctx, SV_AND, law, expr_binary(ctx, side ? SV_LE : SV_GE, lookup, end));
    }
    return implies(ctx, domain_of(ctx, lookup), law);
}

static Expr *law_of_order(Context *ctx, Expr *a, Expr *b, bool is_strict) {
    Expr *steps = expr_sub(ctx, b->operands[1], a->operands[1]);
    Expr *zero = expr_int(ctx, NUM(0));
    return implies(ctx, expr_binary(ctx, SV_GE, steps, zero),
                   expr_binary(ctx, SV_GE, expr_sub(ctx, b, a), is_strict ? steps : zero));
}

/* An order can be carried on past both ends, so it needs no condition. */
Expr *law_of_lookups(Context *ctx, Expr *a, Expr *b) {
    const TableShape *table = table_of(a->operands[0]);
    if (table && table->is_sorted)
        return expr_binary(ctx, SV_AND, law_of_order(ctx, a, b, table->is_distinct),
                           law_of_order(ctx, b, a, table->is_distinct));
    Expr *is_same_cell = expr_binary(ctx, SV_EQ, a->operands[1], b->operands[1]);
    Expr *is_same_value = expr_binary(ctx, SV_EQ, a, b);
    Expr *law = implies(ctx, is_same_cell, is_same_value);
    if (!table || !table->is_distinct)
        return law;
    Expr *differs = implies(ctx, is_same_value, is_same_cell);
    return expr_binary(ctx, SV_AND, law,
                       implies(ctx, domain_of(ctx, a), implies(ctx, domain_of(ctx, b), differs)));
}

/* ---- Cells ---- */

typedef VEC(Cells) AllCells;

static const Part cells_part = {sizeof(AllCells), NULL};

Num number_for_cells(Context *ctx, Cells cells) {
    AllCells *all = state_of(ctx, &cells_part);
    VEC_PUSH(ctx, *all, cells);
    return NUM(FIRST_NUMBER + all->count - 1);
}

Cells cells_numbered(const Context *ctx, Num number) {
    const AllCells *all = state_if_any(ctx, &cells_part);
    bool is_known = all && range_is_within((Range){number, number},
                                           (Range){NUM(FIRST_NUMBER), NUM(FIRST_NUMBER + all->count - 1)});
    return is_known ? all->items[num_small_value(number) - FIRST_NUMBER] : (Cells){0};
}

static uint32_t count_below(Cells cells, Num index) {
    uint32_t count = 0;
    while (count < cells.count && num_less(cells.items[count].index, index))
        count++;
    return count;
}

void cells_insert(Context *ctx, Cells *cells, Cell cell) {
    uint32_t place = count_below(*cells, cell.index);
    if (place < cells->count && num_equal(cells->items[place].index, cell.index))
        return;
    VEC_PUSH(ctx, *cells, cell);
    for (uint32_t i = cells->count - 1; i > place; i--)
        cells->items[i] = cells->items[i - 1];
    cells->items[place] = cell;
}

/* What a sorted table has at `index` if it rises from `cell` as slowly as it may. */
static Num continued(Context *ctx, Cell cell, TableSize size, Num index) {
    return size.is_distinct ? num_add(ctx, cell.value, num_sub(ctx, index, cell.index)) : cell.value;
}

bool do_cells_fit(Context *ctx, Cells cells, TableSize size) {
    for (const Cell *cell = cells.items; cells.count && cell < cells.items + cells.count; cell++) {
        Range needed = {cell->value, cell->value};
        if (size.is_sorted)
            needed = (Range){continued(ctx, *cell, size, NUM(0)),
                             continued(ctx, *cell, size, num_sub(ctx, size.length, NUM(1)))};
        if (!num_less(cell->index, size.length) || !range_is_within(needed, size.values))
            return false;
        for (const Cell *before = cells.items; before < cell; before++)
            if (size.is_sorted ? num_less(cell->value, continued(ctx, *before, size, cell->index))
                               : size.is_distinct && num_equal(cell->value, before->value))
                return false;
    }
    return true;
}

/* The value that has `rank` others before it, counting from `first` and leaving out those of the cells. */
static Num unused_value(Context *ctx, Cells cells, Num first, Num rank) {
    for (uint32_t skipped = 0;;) {
        Num value = num_add(ctx, num_add(ctx, first, rank), NUM(skipped));
        uint32_t used = 0;
        for (uint32_t i = 0; i < cells.count; i++)
            used +=
                range_is_within((Range){cells.items[i].value, cells.items[i].value}, (Range){first, value});
        if (used == skipped)
            return value;
        skipped = used;
    }
}

Num value_in_table(Context *ctx, Cells cells, TableSize size, Num index) {
    uint32_t below = count_below(cells, index);
    if (below < cells.count && num_equal(cells.items[below].index, index))
        return cells.items[below].value;
    if (size.is_sorted && cells.count)
        return continued(ctx, cells.items[below ? below - 1 : 0], size, index);
    Num first = num_is_finite(size.values.lo) ? size.values.lo
                                              : num_min(NUM(0), num_sub(ctx, size.values.hi, size.length));
    return size.is_distinct ? unused_value(ctx, cells, first, num_sub(ctx, index, NUM(below))) : first;
}
