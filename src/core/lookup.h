/* The values in tables: the laws that they obey, and the ones that they have at a point. */
#ifndef SV_CORE_LOOKUP_H
#define SV_CORE_LOOKUP_H

#include "core/expr.h"

/* These two hold for the SV_LOOKUPs of one table, if one that is undefined may take any value that suits. */
Expr *law_of_lookup(Context *ctx, Expr *lookup);
Expr *law_of_lookups(Context *ctx, Expr *a, Expr *b);

typedef struct {
    Num index, value;
} Cell;

/* The cells of a table that matter at a point, by rising index. The others are filled in to suit them. */
typedef VEC(Cell) Cells;

/* A TableShape at a point. */
typedef struct {
    Num length;
    Range values;
    bool is_sorted, is_distinct;
} TableSize;

/* At a point, a table's symbol has a number that stands for its cells. Any other number stands for none. */
Num number_for_cells(Context *ctx, Cells cells);
Cells cells_numbered(const Context *ctx, Num number);
/* Keeps the first value for each index. */
void cells_insert(Context *ctx, Cells *cells, Cell cell);
bool do_cells_fit(Context *ctx, Cells cells, TableSize size);
/* `index` is within the table. */
Num value_in_table(Context *ctx, Cells cells, TableSize size, Num index);

/* evaluate.c: false where the shape is undefined. */
bool table_size_at(Context *ctx, const TableShape *table, Lookup lookup, const void *data, TableSize *size);

#endif
