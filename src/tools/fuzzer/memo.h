/* The values of the subexpressions met in one evaluation. A chain of names that each use the last one twice
 * has a tree that is exponentially large, but few distinct parts. */
#ifndef SV_TOOLS_FUZZER_MEMO_H
#define SV_TOOLS_FUZZER_MEMO_H

#include <stdio.h> /* before gmp.h, which then declares gmp_fprintf */

#include <gmp.h>

#include "sizevars.h"

typedef struct MemoSlot MemoSlot;

/* Starts as zeros. */
typedef struct {
    MemoSlot *slots;
    size_t capacity, count;
    uint64_t round;
} Memo;

/* Forgets every value, and keeps the memory. */
void memo_forget(Memo *memo);
void memo_clear(Memo *memo);
bool memo_recall(const Memo *memo, const sv_expr *expr, mpz_t value);
/* False if there is no memory for it. */
bool memo_keep(Memo *memo, const sv_expr *expr, const mpz_t value);

#endif
