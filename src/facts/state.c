/* The trail that makes every change to the facts reversible. */
#include <string.h>

#include "facts/facts.h"

void facts_restore(Context *ctx, FactState mark) {
    while (ctx->state.trail.count > mark.trail_length) {
        const Undo *undo = &ctx->state.trail.items[--ctx->state.trail.count];
        memcpy(undo->slot, &undo->value, sizeof undo->value);
    }
    ctx->state.facts = mark;
}

void facts_set(Context *ctx, void *slot, void *value) {
    Undo undo = {slot, NULL};
    memcpy(&undo.value, slot, sizeof undo.value);
    VEC_PUSH(ctx, ctx->state.trail, undo);
    memcpy(slot, &value, sizeof value);
    ctx->state.facts.stamp = fresh_stamp(ctx);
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
