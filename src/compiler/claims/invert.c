/* Guesses the step that reaches a given place, digit by digit. The guess is then proved, so it may be rough.
 */
#include <string.h>

#include "compiler/claims/steps.h"
#include "compiler/digits/digits.h"

enum { MOST_DIGITS = 32 };

typedef struct {
    Steps *steps;
    Expr **choices; /* for each loop; NULL until it has one */
    bool clamps;
    int digits_left;
} Guess;

static void solve(Guess *guess, Poly *p, Expr *target);

static bool varies(Context *ctx, Poly *p) {
    return (p->contents & HAS_LOOP) && !is_fixed_at_launch(ctx, write_number(ctx, p));
}

static bool is_digit(void *ctx, Atom *atom) {
    return varies(ctx, poly_of(ctx, atom));
}

static Expr *last_step_of(Context *ctx, const Atom *atom) {
    Expr *extent = atom->kind == ATOM_SYMBOL && is_loop_symbol(atom->symbol->expr)
                       ? extent_of(ctx, atom->symbol->expr)
                       : NULL;
    return extent && is_fixed_at_launch(ctx, extent) ? expr_sub(ctx, extent, expr_int(ctx, NUM(1))) : NULL;
}

static void solve_atom(Guess *guess, const Atom *atom, Expr *target) {
    Context *ctx = guess->steps->ctx;
    if (atom->kind == ATOM_DIV)
        solve(guess, operand(atom, 0), expr_binary(ctx, SV_MUL, write_number(ctx, operand(atom, 1)), target));
    else if (atom->kind == ATOM_MOD || atom->kind == ATOM_MIN)
        solve(guess, operand(atom, !varies(ctx, operand(atom, 0))), target);
    for (uint32_t i = 0; i < guess->steps->loops.count && atom->kind == ATOM_SYMBOL; i++)
        if (guess->steps->loops.items[i] == atom->symbol->expr && !guess->choices[i])
            guess->choices[i] = target;
}

static Poly *fixed_terms(Context *ctx, const Poly *p) {
    Sum sum = sum_begin(ctx);
    for (uint32_t i = 0; i < poly_length(p); i++) {
        Term term = poly_term(p, i);
        if (!term.atom || !(term.atom->contents & HAS_LOOP))
            sum_add_term(ctx, &sum, term.coefficient, term.atom);
    }
    return sum_finish(ctx, &sum);
}

static void solve(Guess *guess, Poly *p, Expr *target) {
    Context *ctx = guess->steps->ctx;
    Poly *base = fixed_terms(ctx, p);
    target = expr_sub(ctx, target, write_number(ctx, base));
    Digits digits = digits_in(ctx, p, is_digit, ctx);
    for (uint32_t k = digits.count; k-- > 0 && guess->digits_left-- > 0;) {
        Digit digit = digits.items[k];
        Expr *last = guess->clamps ? last_step_of(ctx, digit.atom) : NULL;
        solve_atom(guess, digit.atom, take_digit(ctx, &target, digit.stride, last));
    }
}

static Expr *the_place(Context *ctx) {
    static const char name[] = "<place>'";
    return expr_symbol(ctx, name, strlen(name));
}

Expr *is_right_guess(Steps *steps, bool clamps) {
    Context *ctx = steps->ctx;
    Expr *place = the_place(ctx);
    Guess guess = {steps, NEW_ARRAY(ctx, Expr *, steps->loops.count), clamps, MOST_DIGITS};
    enter_loops(ctx);
    FactState mark = facts_open_case(ctx);
    solve(&guess, normalise(ctx, steps->values.items[0]), place);
    facts_restore(ctx, mark);
    for (uint32_t i = 0; i < steps->loops.count; i++) {
        guess.choices[i] = guess.choices[i] ? guess.choices[i] : expr_int(ctx, NUM(0));
        Exprs symbols = {0};
        expr_collect_symbols(ctx, guess.choices[i], &symbols);
        for (uint32_t k = 0; k < symbols.count; k++)
            if (symbols.items[k] != place && !is_fixed_at_launch(ctx, symbols.items[k]))
                return expr_bool(ctx, false);
    }
    Expr *claim = expr_binary(ctx, SV_AND, is_a_step(steps, true),
                              expr_binary(ctx, SV_EQ, steps->values.items[0], place));
    return expr_substitute(ctx, claim, steps->loops.items, guess.choices, steps->loops.count);
}

bool holds_at_each_place(Steps *steps, Expr *condition) {
    Context *ctx = steps->ctx;
    Expr *place = the_place(ctx);
    Checkpoint checkpoint = scopes_checkpoint(ctx);
    leave_out_masks(steps, true);
    bool is_proved = is_shown(steps, expr_binary(ctx, SV_LE, steps->extent, expr_int(ctx, NUM(0))));
    if (!is_proved) {
        scopes_declare(
            ctx, place,
            &(Declaration){.kind = SV_LOOP_SYMBOL, .range = {NUM(0), NUM_INFINITY}, .extent = steps->extent});
        enter_loops(ctx);
        is_proved = condition->kind == SV_AND || is_valid(ctx, condition, FOR_A_PERSON);
        for (uint32_t i = 0; condition->kind == SV_AND && i < condition->count && is_proved; i++)
            is_proved = is_shown(steps, condition->operands[i]);
    }
    scopes_rewind(ctx, checkpoint);
    if (is_proved)
        add_lemma(steps,
                  expr_binary(ctx, SV_AND, expr_binary(ctx, SV_GE, place, expr_int(ctx, NUM(0))),
                              expr_binary(ctx, SV_LT, place, steps->extent)),
                  condition);
    return is_proved;
}
