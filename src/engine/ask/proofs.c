/* The methods that show that there is no point. */
#include "core/walk.h"
#include "engine/ask/methods.h"
#include "engine/rewrite/write.h"

enum {
    DEEP_NEST = 24,
    NEAREST_PREMISES = 6,
    MOST_PARTS = 64,
    MOST_RESIDUES = 1024,
    MOST_RESIDUE_SYMBOLS = 10
};
/* A search with products need not end, and a compiler asks often. */
enum { NONLINEAR_SHARE = 24 };

static Solvability none_if(bool is_shown) {
    return is_shown ? NO_POINT : GAVE_UP;
}

/* What holds if there is no point. */
static Expr *claim_of(Context *ctx, const Question *question) {
    return expr_negate(ctx, sought_by(ctx, question));
}

/* The normal form of that. */
static Poly *denial_of(Context *ctx, const Question *question) {
    return question->truth ? poly_not(ctx, question->normal) : question->normal;
}

/* The rules would try a proof at each level of a deep nest. Without fuel, it is read as it is written. */
Solvability as_written(Context *ctx, Question *question) {
    if (question->condition->depth <= DEEP_NEST)
        return GAVE_UP;
    FactState mark = facts_mark(ctx);
    engine_of(ctx)->facts.stamp = fresh_stamp(ctx);
    int64_t spared = grant_fuel(ctx, 0);
    question->normal = normalise(ctx, question->condition);
    (void)return_fuel(ctx, spared);
    Solvability outcome = by_peeling(ctx, question);
    question->normal = NULL;
    facts_restore(ctx, mark);
    return outcome;
}

Solvability by_rewriting(Context *ctx, Question *question) {
    question->normal = question->normal ? question->normal : normal_condition(ctx, question->condition);
    return none_if(poly_is(question->normal, !question->truth));
}

Solvability by_peeling(Context *ctx, Question *question) {
    return none_if(holds_by_peeling(ctx, denial_of(ctx, question)));
}

Solvability by_digits(Context *ctx, Question *question) {
    return none_if(holds_by_digits(ctx, denial_of(ctx, question)));
}

/* ---- The solver ---- */

Inquiry *inquiry_of(Context *ctx, Question *question) {
    uint32_t most = question->options                ? UINT32_MAX
                    : question->effort < FOR_A_PROOF ? NEAR_PREMISES
                                                     : MANY_PREMISES;
    return question->inquiry =
               question->inquiry ? question->inquiry : open_inquiry(ctx, question->condition, most);
}

static Solvability solve(Context *ctx, const Question *question, Inquiry *inquiry, bool is_short) {
    if (!inquiry)
        return GAVE_UP;
    Expr *sought = expr_negate(ctx, write_condition(ctx, denial_of(ctx, question)));
    inquiry_prepare(inquiry, sought);
    int64_t spared =
        grant_fuel(ctx, is_short && is_nonlinear(inquiry) ? ctx->options.fuel / NONLINEAR_SHARE : INT64_MAX);
    Solvability outcome = inquire(inquiry, sought);
    ctx->is_held_back |= return_fuel(ctx, spared) && question->effort < FOR_A_PROOF;
    return outcome;
}

Solvability by_short_search(Context *ctx, Question *question) {
    return solve(ctx, question, inquiry_of(ctx, question), true);
}

Solvability by_long_search(Context *ctx, Question *question) {
    return solve(ctx, question, inquiry_of(ctx, question), false);
}

/* Among many products the search loses its way, and the nearest premises are often enough. */
Solvability by_nearest_premises(Context *ctx, Question *question) {
    Inquiry *whole = inquiry_of(ctx, question);
    return none_if(whole && region_of(whole)->premises.count > NEAREST_PREMISES &&
                   solve(ctx, question, open_inquiry(ctx, question->condition, NEAREST_PREMISES), true) ==
                       NO_POINT);
}

/* ---- Other questions that imply this one ---- */

/* A chain of facts bounds a symbol, and only that bounds its products. */
Solvability by_tight_ranges(Context *ctx, Question *question) {
    FactState mark = facts_open_case(ctx);
    bool is_shown =
        learn_tight_ranges(ctx, question->condition) && holds(ctx, claim_of(ctx, question), FOR_A_COMPILER);
    facts_restore(ctx, mark);
    return none_if(is_shown);
}

/* The condition of a choice is a smaller question. Wherever it is evaluated, it is defined. */
Solvability by_settled_choices(Context *ctx, Question *question) {
    Expr *claim = claim_of(ctx, question);
    Exprs parts = subexpressions_of(ctx, (Exprs){&claim, 1, 1});
    Exprs settled = {0};
    Exprs truths = {0};
    FactState mark = facts_open_case(ctx);
    for (uint32_t i = 0; i < parts.count && parts.count <= LARGEST_CASE && has_fuel(ctx); i++) {
        sv_verdict verdict = parts.items[i]->kind == SV_WHERE
                                 ? ask(ctx, parts.items[i]->operands[0], FOR_A_PERSON)
                                 : SV_UNKNOWN;
        if (verdict == SV_UNKNOWN)
            continue;
        VEC_PUSH(ctx, settled, parts.items[i]->operands[0]);
        VEC_PUSH(ctx, truths, expr_bool(ctx, verdict == SV_PROVED));
    }
    bool is_shown =
        settled.count &&
        holds(ctx, expr_substitute(ctx, claim, settled.items, truths.items, settled.count), FOR_A_PROOF);
    facts_restore(ctx, mark);
    return none_if(is_shown);
}

static bool holds_at_each_residue(Context *ctx, Expr *claim, Expr *const *symbols, uint32_t count,
                                  Expr *modulus) {
    if (count == 0)
        return holds(ctx, claim, FOR_A_RULE);
    Expr *multiple = expr_binary(ctx, SV_MUL, modulus, expr_binary(ctx, SV_FLOORDIV, *symbols, modulus));
    bool is_shown = true;
    for (int64_t residue = 0; is_shown && num_less(NUM(residue), modulus->value); residue++) {
        Expr *value = expr_binary(ctx, SV_ADD, multiple, expr_int(ctx, NUM(residue)));
        is_shown = holds_at_each_residue(ctx, expr_substitute(ctx, claim, symbols, &value, 1), symbols + 1,
                                         count - 1, modulus);
    }
    return is_shown;
}

/* A product modulo a small number depends only on the residues of its factors. */
Solvability by_residues(Context *ctx, Question *question) {
    Expr *claim = in_declared_symbols(ctx, claim_of(ctx, question));
    Exprs parts = subexpressions_of(ctx, (Exprs){&claim, 1, 1});
    Exprs dividends = {0};
    Exprs symbols = {0};
    Num modulus = NUM(1);
    FactState mark = facts_open_case(ctx);
    for (uint32_t i = 0; i < parts.count && !claim->has_lookup && !num_less(NUM(MOST_RESIDUES), modulus);
         i++) {
        Expr *const *operands = parts.items[i]->operands;
        if (!expr_is_division(parts.items[i]) || operands[1]->kind != SV_INT ||
            !(normalise(ctx, operands[0])->kinds & KIND_BIT(ATOM_PRODUCT)))
            continue;
        VEC_PUSH(ctx, dividends, operands[0]);
        modulus = num_mul(
            ctx, modulus,
            num_div(ctx, num_abs(ctx, operands[1]->value), num_gcd(ctx, modulus, operands[1]->value)));
    }
    if (dividends.count)
        expr_collect_symbols(ctx, expr_node(ctx, SV_ADD, dividends.items, dividends.count), &symbols);
    bool is_shown = symbols.count > 0 && symbols.count <= MOST_RESIDUE_SYMBOLS && num_sign(modulus) > 0 &&
                    !num_less(NUM(MOST_RESIDUES), num_pow(ctx, modulus, symbols.count)) &&
                    holds_at_each_residue(ctx, claim, symbols.items, symbols.count, expr_int(ctx, modulus));
    facts_restore(ctx, mark);
    return none_if(is_shown);
}

Solvability by_parts(Context *ctx, Question *question) {
    const Atom *denial = poly_as_atom(denial_of(ctx, question));
    bool is_shown = denial && denial->kind == ATOM_AND && denial->count <= MOST_PARTS;
    FactState mark = facts_open_case(ctx);
    for (uint32_t i = 0; is_shown && i < denial->count; i++)
        is_shown = holds(ctx, write_condition(ctx, operand(denial, i)), FOR_A_PROOF);
    facts_restore(ctx, mark);
    return none_if(is_shown);
}

static bool holds_in_each(Context *trial, Problems cases) {
    bool is_shown = true;
    for (uint32_t i = 0; i < cases.count && is_shown; i++) {
        Checkpoint blank = state_problem(trial, &cases.items[i]);
        is_shown = holds(trial, cases.items[i].terms.items[0], FOR_A_PROOF);
        scopes_rewind(trial, blank);
    }
    return is_shown;
}

static Solvability restate(Context *ctx, Question *question, Recipes recipes) {
    Inquiry *inquiry = inquiry_of(ctx, question);
    if (!inquiry)
        return GAVE_UP;
    Expr *denial = claim_of(ctx, question);
    Problem problem = problem_in_view(ctx, (Exprs){&denial, 1, 1}, &region_of(inquiry)->seen);
    return none_if(holds_restated(ctx, &problem, OF_EACH_STEP, recipes, holds_in_each));
}

Solvability by_plain_restating(Context *ctx, Question *question) {
    return restate(ctx, question, PLAIN_RECIPES);
}

Solvability by_restating(Context *ctx, Question *question) {
    return restate(ctx, question, OTHER_RECIPES);
}
