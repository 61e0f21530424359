/* One function for each statement, listed by keyword in session.c. Each starts with the cursor after the
 * keyword. If it fails, it has written no answer and returns false. */
#ifndef SV_TOOLS_CLI_STATEMENTS_H
#define SV_TOOLS_CLI_STATEMENTS_H

#include "job.h"
#include "tools/fuzzer/survey.h"

/* declarations.c */
bool run_size(Job *job);
bool run_var(Job *job);
bool run_int(Job *job);
bool run_assume(Job *job);

/* queries.c */
bool run_simplify(Job *job);
bool run_prove(Job *job);
bool run_bounds(Job *job);

/* explain.c */
void answer_explanation(const Output *output, const sv_explanation *explanation);

/* check.c */
bool run_check(Job *job);
void tally_survey(Sampling *sampling, const Survey *survey);
void answer_counterexample(const Output *output, const Survey *survey);

/* guards.c */
bool run_guard(Job *job);
bool run_assert(Job *job);
bool run_guards(Job *job);
bool run_hint(Job *job);
bool run_recheck(Job *job);
bool run_freeze(Job *job);
bool run_push(Job *job);
bool run_pop(Job *job);

/* loops.c */
bool run_loops(Job *job);
bool run_strides(Job *job);
bool enter_if_asked(Job *job, const sv_nest *nest);
void answer_groups(const Output *output, const sv_nest *nest);

/* kernel.c */
bool run_kernel(Job *job);
bool run_enter(Job *job);
bool run_lanes(Job *job);
bool run_fits32(Job *job);

/* tensors.c */

bool run_tensor(Job *job);
bool run_layout(Job *job);
bool run_invert(Job *job);

/* interface.c */
bool run_op(Job *job);
bool run_input(Job *job);
bool run_output(Job *job);

#endif
