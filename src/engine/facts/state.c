/* The trail that makes every change to the facts reversible. */
#include <string.h>

#include "engine/facts/facts.h"

void facts_restore(Context *ctx, FactState mark) {
    while (engine_of(ctx)->trail.count > mark.trail_length) {
        const Undo *undo = &engine_of(ctx)->trail.items[--engine_of(ctx)->trail.count];
        memcpy(undo->slot, &undo->value, sizeof undo->value);
    }
    engine_of(ctx)->facts = mark;
}

void facts_set(Context *ctx, void *slot, void *value) {
    Undo undo = {slot, NULL};
    memcpy(&undo.value, slot, sizeof undo.value);
    VEC_PUSH(ctx, engine_of(ctx)->trail, undo);
    memcpy(slot, &value, sizeof value);
    engine_of(ctx)->facts.stamp = fresh_stamp(ctx);
}

Knowledge *knowledge_new(Context *ctx, Range range) {
    Knowledge *knowledge = arena_alloc(ctx, sizeof *knowledge);
    *knowledge = (Knowledge){.range = range, .congruence = CONGRUENCE_ALL};
    return knowledge;
}

Knowledge *facts_edit(Context *ctx, Atom *atom) {
    Knowledge *copy = knowledge_new(ctx, RANGE_ALL);
    if (atom->knowledge)
        *copy = *atom->knowledge;
    facts_set(ctx, &atom->knowledge, copy);
    return copy;
}

const Link *link_new(Context *ctx, const Link *next, Poly *poly) {
    Link *link = arena_alloc(ctx, sizeof *link);
    *link = (Link){.next = next, .poly = poly};
    return link;
}

bool holds_within_limits(Context *ctx, bool (*test)(Context *ctx, void *data), void *data) {
    Engine *state = engine_of(ctx);
    const FactState mark = facts_mark(ctx);
    const uint32_t heights[] = {state->terms.count,   ctx->state.operands.count, state->values.count,
                                state->visited.count, state->rewrite_depth,      state->retry_depth};
    jmp_buf *const outer = ctx->limit_boundary;
    jmp_buf boundary;
    ctx->limit_boundary = &boundary;
    if (setjmp(boundary) == 0) {
        bool holds = test(ctx, data);
        ctx->limit_boundary = outer;
        return holds;
    }
    ctx->limit_boundary = outer;
    state->terms.count = heights[0];
    ctx->state.operands.count = heights[1];
    state->values.count = heights[2];
    state->visited.count = heights[3];
    state->rewrite_depth = heights[4];
    state->retry_depth = heights[5];
    facts_restore(ctx, mark);
    return false;
}
