/* What every claim says besides itself: that its masks have values, and that it needs no guard. */
#include "compiler/claims/claims.h"
#include "compiler/guards/guards.h"
#include "core/walk.h"
#include "engine/engine.h"

/* A fact on a loop variable is a mask too. */
static bool picks_steps(Context *ctx, Premise premise) {
    return premise.kind == PREMISE_MASK || has_loop_variable(ctx, in_declared_symbols(ctx, premise.expr));
}

/* What the kernel computes for a loop or a mask, if that may be undefined; else NULL. An extent of sizes
 * is computed before the launch, which it stops. */
static Expr *partial_part_of(Context *ctx, Premise premise) {
    Expr *expr = !is_declaration(premise) ? premise.expr : premise.expr->symbol->declaration->extent;
    expr = in_declared_symbols(ctx, expr);
    bool is_computed = !is_declaration(premise) ? picks_steps(ctx, premise) : !has_only_sizes(ctx, expr);
    return is_computed && definedness_in_claim(ctx, expr) ? expr : NULL;
}

/* Leaves the loops and masks from number `first` on aside, but for repeats of earlier ones. */
static void go_back_to(Context *ctx, uint32_t first) {
    Premises inner = scopes_of(ctx)->inner;
    WordSet seen = {0};
    Premises later = {0};
    for (uint32_t i = 0; i < inner.count; i++)
        if (set_add(ctx, &seen, key_of_premise(inner.items[i])) && i >= first &&
            picks_steps(ctx, inner.items[i]))
            VEC_PUSH(ctx, later, inner.items[i]);
    scopes_set_aside(ctx, later);
}

static sv_finding seek_undefined_mask(Context *ctx, const sv_check_options *options) {
    sv_finding worst = {.verdict = SV_PROVED};
    for (uint32_t i = 0; i < scopes_of(ctx)->inner.count && worst.verdict != SV_REFUTED; i++) {
        Expr *part = partial_part_of(ctx, scopes_of(ctx)->inner.items[i]);
        if (!part)
            continue;
        Checkpoint checkpoint = scopes_checkpoint(ctx);
        go_back_to(ctx, i);
        sv_finding finding = seek_undefined(ctx, part, options);
        scopes_rewind(ctx, checkpoint);
        if (finding.verdict == SV_REFUTED) {
            finding.parts = named_parts(ctx, part);
            finding.mask = part;
        }
        worst = finding.verdict == SV_PROVED ? worst : finding;
    }
    enter_loops(ctx);
    return worst;
}

static sv_finding verdict_under_guards(Context *ctx, KernelClaim claim, const sv_check_options *options) {
    sv_finding of_masks = seek_undefined_mask(ctx, options);
    if (of_masks.verdict == SV_REFUTED)
        return of_masks;
    Expr *const *values = claim.values.items;
    sv_finding finding = claim.kind == CLAIM_HOLDS       ? check_claim(ctx, values[0], options)
                         : claim.kind == CLAIM_COVERS    ? check_covers(ctx, values[0], values[1], options)
                         : claim.kind == CLAIM_EXCLUSIVE ? check_exclusive(ctx, claim.values, options)
                                                         : check_injective(ctx, claim.values, options);
    if (finding.verdict == SV_PROVED && of_masks.verdict != SV_PROVED)
        return of_masks;
    return finding;
}

/* ---- The guards that a proof needs ---- */

static bool is_doubted_guard(Context *ctx, Premise premise) {
    return premise.guard && premise.guard->number > guards_of(ctx)->relied_on;
}

static bool is_proved_again(Context *trial, Exprs values, const void *data) {
    KernelClaim claim = {((const KernelClaim *)data)->kind, {values.items, values.count}};
    return verdict_under_guards(trial, claim, &(sv_check_options){.draws = 1}).verdict == SV_PROVED;
}

static sv_list guards_needed(Context *ctx, KernelClaim claim) {
    Exprs values = {(Expr **)claim.values.items, .count = (uint32_t)claim.values.count};
    Premises needed = needed_premises(ctx, values, (Inquest){is_doubted_guard, is_proved_again, &claim});
    Exprs guards = {0};
    for (uint32_t i = 0; i < needed.count; i++)
        if (needed.items[i].guard)
            VEC_PUSH(ctx, guards, needed.items[i].expr);
    return (sv_list){guards.items, guards.count};
}

sv_finding verdict_on(Context *ctx, KernelClaim claim, const sv_check_options *options) {
    sv_finding finding = verdict_under_guards(ctx, claim, options);
    if (finding.verdict == SV_PROVED && latest_guard_number(ctx))
        finding.needs = guards_needed(ctx, claim);
    if (finding.needs.count)
        finding.verdict = SV_PROVED_IF;
    return finding;
}
