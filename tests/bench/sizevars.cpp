// Timed: the declarations, the facts and the query, in a context that has just been reset.
#include <stdexcept>

#include "contender.h"

namespace bench {

static Outcome check(const Problem &problem) {
    const sv_finding *finding = nullptr;
    double microseconds = microseconds_for([&] {
        load(problem);
        finding = sv_check(problem.ctx, problem.query, nullptr);
    });
    if (!finding)
        throw std::runtime_error(sv_last_error(problem.ctx)->message);
    return Attempt{microseconds, finding->verdict == SV_UNKNOWN};
}

Outcome run_sizevars(const Problem &problem) {
    if (problem.task == Task::Check)
        return check(problem);
    sv_expr *answer = nullptr;
    sv_verdict verdict = SV_UNKNOWN;
    bool is_proof = problem.task == Task::Prove, succeeded = false;
    double microseconds = microseconds_for([&] {
        load(problem);
        succeeded = is_proof ? sv_prove(problem.ctx, problem.query, &verdict) == SV_OK
                             : (answer = sv_simplify(problem.ctx, problem.query)) != nullptr;
    });
    if (!succeeded)
        throw std::runtime_error(sv_last_error(problem.ctx)->message);
    return is_proof ? Attempt{microseconds, verdict == SV_UNKNOWN}
                    : simplified_to(problem.ctx, answer, microseconds);
}

} // namespace bench
