/* A compilation in miniature, for the tests that run one under hardship. */
#ifndef SIZEVARS_TESTS_WORKLOAD_H
#define SIZEVARS_TESTS_WORKLOAD_H

#include "sizevars.h"

enum { WORKLOAD_STEPS = 19, WORKLOAD_ANSWER_BYTES = 256 };

/* Runs one step, after those before it. Writes its answer, or returns false with the reason in the context.
 */
bool workload_step(sv_context *ctx, int step, char *answer);
/* What each step must answer. */
extern const char *const workload_answers[WORKLOAD_STEPS];

#endif
