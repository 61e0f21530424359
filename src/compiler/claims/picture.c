/* Draws a small layout as a grid of places, each with the steps that reach it. */
#include <string.h>

#include "compiler/claims/steps.h"
#include "core/text.h"

enum { MOST_ROWS = 32, MOST_COLUMNS = 32, USUAL_COLUMNS = 8, MOST_VISITS = 2048, BUDGET = 1 << 20 };

typedef struct {
    int64_t row, column; /* with one value, that is the column until the rows are cut */
    const char *step;
} Visit;

typedef struct {
    Steps *steps;
    VEC(Visit) visits;
    int64_t rows, columns, extent;
} Picture;

static bool small_value(Context *ctx, Expr *expr, int64_t *value) {
    Num exact;
    bool is_small = evaluate_at_point(ctx, expr, &exact) &&
                    range_is_within((Range){exact, exact}, (Range){NUM(0), NUM(MOST_ROWS * MOST_COLUMNS)});
    *value = is_small ? num_small_value(exact) : 0;
    return is_small;
}

/* Stops the walk if the layout is too large. */
static bool note_visit(void *data) {
    Picture *picture = data;
    Context *ctx = picture->steps->ctx;
    const Exprs *values = &picture->steps->values;
    Visit visit = {0};
    if (picture->visits.count == MOST_VISITS ||
        !small_value(ctx, values->items[values->count - 1], &visit.column) ||
        (values->count == 2 && !small_value(ctx, values->items[0], &visit.row)))
        return true;
    Text step = {0};
    for (uint32_t i = 0; i < picture->steps->loops.count; i++) {
        text_add(ctx, &step, i ? "," : "");
        num_print(ctx, &step, picture->steps->loops.items[i]->symbol->trial_value);
    }
    visit.step = text_string(&step);
    VEC_PUSH(ctx, picture->visits, visit);
    return false;
}

/* The longest stride in the formula that makes a row of a drawable length. */
static int64_t row_length(Steps *steps) {
    Context *ctx = steps->ctx;
    Expr *sum = steps->values.items[0];
    int64_t longest = 0;
    for (uint32_t i = 0; sum->kind == SV_ADD && i < sum->count; i++) {
        const Expr *term = sum->operands[i];
        for (uint32_t k = 0; term->kind == SV_MUL && k < term->count; k++) {
            int64_t stride = 0;
            if (is_fixed_at_launch(ctx, term->operands[k]) && small_value(ctx, term->operands[k], &stride) &&
                stride <= MOST_COLUMNS && stride > longest)
                longest = stride;
        }
    }
    return longest > 1 ? longest : USUAL_COLUMNS;
}

static void lay_out(Picture *picture) {
    int64_t length = picture->steps->values.count == 1 ? row_length(picture->steps) : INT64_MAX;
    picture->rows = picture->extent ? (picture->extent - 1) / length + 1 : 0;
    picture->columns = picture->extent < length ? picture->extent : length;
    for (uint32_t i = 0; i < picture->visits.count; i++) {
        Visit *visit = &picture->visits.items[i];
        *visit = (Visit){visit->row + visit->column / length, visit->column % length, visit->step};
        picture->rows = visit->row < picture->rows ? picture->rows : visit->row + 1;
        picture->columns = visit->column < picture->columns ? picture->columns : visit->column + 1;
    }
}

/* Up to two of the steps that reach the place. */
static const char *cell_of(const Picture *picture, int64_t row, int64_t column) {
    Context *ctx = picture->steps->ctx;
    bool is_outside = picture->steps->extent && row * picture->columns + column >= picture->extent;
    Text cell = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < picture->visits.count && count < 3; i++) {
        const Visit *visit = &picture->visits.items[i];
        if (visit->row == row && visit->column == column) {
            text_format(ctx, &cell, "%s%s",
                        count        ? "*"
                        : is_outside ? "!"
                                     : "",
                        count < 2 ? visit->step : "");
            count++;
        }
    }
    return count ? text_string(&cell) : is_outside ? "" : ".";
}

static void write_legend(const Picture *picture, Text *text) {
    Context *ctx = picture->steps->ctx;
    text_add(ctx, text, "each place has its step ");
    for (uint32_t i = 0; i < picture->steps->loops.count; i++)
        text_format(ctx, text, "%s%s", i ? "," : "", picture->steps->loops.items[i]->symbol->name);
    text_format(ctx, text, "; `*` joins steps that collide, `.` is a hole%s\n",
                picture->steps->extent ? ", and `!` is outside" : "");
}

static const char *drawn(const Picture *picture) {
    Context *ctx = picture->steps->ctx;
    const char **cells = NEW_ARRAY(ctx, const char *, picture->rows * picture->columns);
    int width = 1;
    for (int64_t i = 0; i < picture->rows * picture->columns; i++) {
        cells[i] = cell_of(picture, i / picture->columns, i % picture->columns);
        width = (int)strlen(cells[i]) > width ? (int)strlen(cells[i]) : width;
    }
    Text text = {0};
    write_legend(picture, &text);
    for (int64_t row = 0; row < picture->rows; row++) {
        text_format(ctx, &text, "%4d |",
                    (int)(picture->steps->values.count == 1 ? row * picture->columns : row));
        for (int64_t column = 0; column < picture->columns; column++)
            if (*cells[row * picture->columns + column])
                text_format(ctx, &text, " %*s", width, cells[row * picture->columns + column]);
        text_add(ctx, &text, "\n");
    }
    return text.items;
}

static bool go_to_hints(const Steps *steps) {
    for (uint32_t i = 0; i < steps->launch_symbols.count; i++) {
        Symbol *symbol = steps->launch_symbols.items[i]->symbol;
        if (!symbol->declaration->has_hint)
            return false;
        symbol->trial_value = symbol->declaration->hint;
    }
    return true;
}

const char *picture_of(Steps *steps, bool is_at_fault) {
    Picture picture = {.steps = steps};
    if (!steps->options->wants_picture || steps->values.count > 2 || steps->loops.count == 0 ||
        (!is_at_fault && !go_to_hints(steps)) ||
        (steps->extent && !small_value(steps->ctx, steps->extent, &picture.extent)) ||
        walk_steps(steps, BUDGET / NODES_FOR_A_UNIT, note_visit, &picture) != WALK_FINISHED)
        return NULL;
    lay_out(&picture);
    return picture.rows > 0 && picture.rows <= MOST_ROWS && picture.columns <= MOST_COLUMNS ? drawn(&picture)
                                                                                            : NULL;
}
