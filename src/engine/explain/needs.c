/* Finds the premises that an answer needs by asking again without them. Facts cannot be taken out of the
 * middle of a trail, so the question is put to a second context, as text. */
#include "engine/explain/explain.h"
#include "syntax/print.h"

typedef struct {
    sv_symbol_kind kind;
    const char *name, *lo, *hi, *hint;
    const char *text; /* a fact, or an extent */
    bool is_dropped;
} Premise;

typedef struct {
    Context *trial;
    Premise *premises;
    uint32_t count;
    const char *query, *answer;
} Retrial;

static const char *end_as_text(Context *ctx, Num end) {
    return num_is_finite(end) ? expr_string(ctx, expr_int(ctx, end)) : NULL;
}

static const char *text_of(Context *ctx, Expr *expr) {
    return expr_string(ctx, in_declared_symbols(ctx, expr));
}

static Premise as_text(Context *ctx, Expr *premise) {
    if (premise->has_local && premise->kind == SV_SYMBOL)
        return (Premise){.text = "True"}; /* the loops that it replaces say it all */
    if (premise->kind != SV_SYMBOL)
        return (Premise){.text = text_of(ctx, premise)};
    const Declaration *declaration = premise->symbol->declaration;
    if (declaration->extent)
        return (Premise){SV_LOOP_SYMBOL, premise->symbol->name, .text = text_of(ctx, declaration->extent)};
    return (Premise){declaration->kind, premise->symbol->name, end_as_text(ctx, declaration->range.lo),
                     end_as_text(ctx, declaration->range.hi),
                     .hint = declaration->has_hint ? end_as_text(ctx, declaration->hint) : NULL};
}

static Expr *parse_if_given(Context *trial, const char *text) {
    return text ? sv_parse(trial, text) : NULL;
}

/* A premise that is refused is just missing, and the trial then keeps what it tried to drop. */
static void state_premise(Context *trial, const Premise *premise) {
    if (!premise->name) {
        (void)sv_assume(trial, sv_parse(trial, premise->text));
        return;
    }
    sv_declaration declaration = {.kind = premise->kind,
                                  .least.value = parse_if_given(trial, premise->lo),
                                  .most.value = parse_if_given(trial, premise->hi),
                                  .example.value = parse_if_given(trial, premise->hint),
                                  .extent = parse_if_given(trial, premise->text)};
    (void)sv_declare(trial, premise->name, &declaration);
}

static bool still_follows(const Retrial *retrial) {
    Context *trial = retrial->trial;
    sv_reset(trial);
    for (uint32_t i = 0; i < retrial->count; i++)
        if (!retrial->premises[i].is_dropped)
            state_premise(trial, &retrial->premises[i]);
    Expr *query = sv_parse(trial, retrial->query);
    Expr *answer = sv_parse(trial, retrial->answer);
    sv_verdict verdict = SV_UNKNOWN;
    return query && answer &&
           (sv_simplify(trial, query) == answer ||
            (sv_prove(trial, sv_compare(trial, query, SV_EQ, answer), &verdict) == SV_OK &&
             verdict == SV_PROVED));
}

/* Drops the premises first..end-1 together if it can, and otherwise tries each half. */
static void drop_idle(Retrial *retrial, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++)
        retrial->premises[i].is_dropped = true;
    if (still_follows(retrial))
        return;
    for (uint32_t i = first; i < end; i++)
        retrial->premises[i].is_dropped = false;
    if (end - first > 1) {
        drop_idle(retrial, (first + end) / 2, end);
        drop_idle(retrial, first, (first + end) / 2);
    }
}

bool needed_premises(Context *ctx, Exprs premises, Expr *query, Expr *answer, Exprs *needed) {
    Retrial retrial = {.premises = NEW_ARRAY(ctx, Premise, premises.count),
                       .count = premises.count,
                       .query = text_of(ctx, query),
                       .answer = text_of(ctx, answer)};
    for (uint32_t i = 0; i < premises.count; i++)
        retrial.premises[i] = as_text(ctx, premises.items[i]);
    sv_options options = ctx->options;
    options.speculate = false;
    retrial.trial = sv_create(&options);
    if (!retrial.trial)
        fail(ctx, SV_ERROR_MEMORY, "out of memory");
    (void)sv_set_index_width(retrial.trial, SV_WIDTH_UNBOUNDED);
    bool follows = still_follows(&retrial);
    if (follows)
        drop_idle(&retrial, 0, retrial.count);
    sv_destroy(retrial.trial);
    *needed = (Exprs){0};
    for (uint32_t i = 0; i < premises.count; i++)
        if (!retrial.premises[i].is_dropped)
            VEC_PUSH(ctx, *needed, premises.items[i]);
    return follows;
}
