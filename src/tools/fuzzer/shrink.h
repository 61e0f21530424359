/* Makes a failing problem small enough to read. */
#ifndef SV_TOOLS_FUZZER_SHRINK_H
#define SV_TOOLS_FUZZER_SHRINK_H

#include "tools/fuzzer/verify.h"

/* Drops facts, symbols and parts of the query for as long as the same kind of fault shows, and returns the
 * finding for what is left. `options` are those of the problem's context. */
Finding shrink_problem(Verifier *verifier, Problem *problem, const sv_options *options);

#endif
