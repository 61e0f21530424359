#include "tools/fuzzer/memo.h"

#include <stdlib.h>

#include "tools/fuzzer/random.h"

struct MemoSlot {
    const sv_expr *expr;
    uint64_t round; /* a slot from an earlier one is free */
    mpz_t value;
};

static bool is_taken(const Memo *memo, const MemoSlot *slot) {
    return slot->expr && slot->round == memo->round;
}

static MemoSlot *slot_for(const Memo *memo, const sv_expr *expr) {
    for (uint64_t place = random_bits(&(Random){(uintptr_t)expr});; place++) {
        MemoSlot *slot = &memo->slots[place & (memo->capacity - 1)];
        if (!is_taken(memo, slot) || slot->expr == expr)
            return slot;
    }
}

static bool grow(Memo *memo) {
    Memo larger = {.capacity = memo->capacity ? 2 * memo->capacity : 64};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < larger.capacity; i++)
        mpz_init(larger.slots[i].value);
    for (size_t i = 0; i < memo->capacity; i++)
        if (is_taken(memo, &memo->slots[i]))
            (void)memo_keep(&larger, memo->slots[i].expr, memo->slots[i].value);
    memo_clear(memo);
    *memo = larger;
    return true;
}

void memo_forget(Memo *memo) {
    memo->round++;
    memo->count = 0;
}

void memo_clear(Memo *memo) {
    for (size_t i = 0; i < memo->capacity; i++)
        mpz_clear(memo->slots[i].value);
    free(memo->slots);
    *memo = (Memo){0};
}

bool memo_recall(const Memo *memo, const sv_expr *expr, mpz_t value) {
    const MemoSlot *slot = memo->count ? slot_for(memo, expr) : NULL;
    if (!slot || !is_taken(memo, slot))
        return false;
    mpz_set(value, slot->value);
    return true;
}

bool memo_keep(Memo *memo, const sv_expr *expr, const mpz_t value) {
    if (2 * memo->count >= memo->capacity && !grow(memo))
        return false;
    MemoSlot *slot = slot_for(memo, expr);
    slot->expr = expr;
    slot->round = memo->round;
    mpz_set(slot->value, value);
    memo->count++;
    return true;
}
