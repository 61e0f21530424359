/* Interval arithmetic on trees, with no facts. */
#ifndef SV_EXPR_INTERVAL_H
#define SV_EXPR_INTERVAL_H

#include "expr/expr.h"

#define INT32_INTERVAL ((Range){NUM(INT32_MIN), NUM(INT32_MAX)})

/* From INT64_MIN to INT64_MAX. */
Range int64_interval(Context *ctx);
/* The values of one operation where it is defined. `b` is the exponent of a power, the second arm of a Where,
 * and ignored if there is one operand. An end of the result is infinite or within +-INT64_MAX. */
Range interval_of_operation(Context *ctx, sv_kind kind, Range a, Range b);

#endif
