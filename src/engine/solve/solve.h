/* The full procedure, for what the quick prover leaves open: it finds a point, or shows that there is none.
 * It reads the premises as they were stated, so it knows nothing of a case that the rewriter has opened. */
#ifndef SV_ENGINE_SOLVE_SOLVE_H
#define SV_ENGINE_SOLVE_SOLVE_H

#include "engine/points/points.h"

/* inquiry.c: questions about the points of the region of `subject` at which it is defined. */
typedef struct Inquiry Inquiry;

/* Past `most_premises`, the nearest ones are taken, so a point may not meet the others. NULL if the subject
 * is too large, or names what is out of scope. */
Inquiry *open_inquiry(Context *ctx, Expr *subject, uint32_t most_premises);
/* Whether it has a product or a call so far, and so may not end by itself. */
bool is_nonlinear(const Inquiry *inquiry);
Region *region_of(Inquiry *inquiry);
/* Reads an expression that questions will use. */
void inquiry_prepare(Inquiry *inquiry, Expr *expr);
/* Seeks a point at which `condition`, on the same symbols, holds. */
Solvability inquire(Inquiry *inquiry, Expr *condition);
/* Keeps later questions to the points at which `condition` holds. */
void inquiry_narrow(Inquiry *inquiry, Expr *condition);

#endif
