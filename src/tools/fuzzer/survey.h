/* Tests a claim about a user's own formula at many points that the context's declarations and facts allow. */
#ifndef SV_TOOLS_FUZZER_SURVEY_H
#define SV_TOOLS_FUZZER_SURVEY_H

#include "tools/fuzzer/oracle.h"

typedef struct {
    Problem problem; /* the symbols that bear on the query, and their facts */
    uint64_t points; /* at which the query was defined */
    bool is_refuted;
    Point counterexample; /* the smallest that was seen */
} Survey;

/* Looks for a point where `query` is defined and `answer` is not, or differs. Returns NULL, or why it cannot
 * look. Either way, the caller clears the survey. */
const char *survey_run(Survey *survey, sv_context *ctx, sv_expr *query, sv_expr *answer, uint64_t seed,
                       uint64_t draws);
void survey_clear(Survey *survey);

#endif
