// Timed: making a solver, giving it the premises and the negated claim, and its check. Building the terms is
// not. Its `div` and `mod` are ours for a positive divisor, which is all that the claims have.
#include <z3++.h>

#include <stdexcept>

#include "contender.h"

namespace bench {
namespace {

constexpr unsigned TIMEOUT_MS = 2000;

z3::expr apply(sv_kind kind, const z3::expr &a, const z3::expr &b) {
    switch (kind) {
    case SV_ADD: return a + b;
    case SV_MUL: return a * b;
    case SV_NEG: return -a;
    case SV_FLOORDIV: return a / b;
    case SV_MOD: return z3::mod(a, b);
    case SV_MIN: return z3::ite(a < b, a, b);
    case SV_MAX: return z3::ite(a < b, b, a);
    case SV_EQ: return a == b;
    case SV_NE: return a != b;
    case SV_LT: return a < b;
    case SV_LE: return a <= b;
    case SV_GT: return a > b;
    case SV_GE: return a >= b;
    case SV_AND: return a && b;
    case SV_OR: return a || b;
    case SV_NOT: return !a;
    default: throw std::runtime_error(std::string("z3 is not given `") + sv_kind_name(kind) + "`");
    }
}

z3::expr term_of(z3::context &z3, const sv_expr *expr) {
    if (auto value = word_of(expr))
        return z3.int_val(*value);
    if (const char *name = sv_symbol_name(expr))
        return z3.int_const(name);
    size_t count = sv_operand_count(expr);
    z3::expr term =
        count ? term_of(z3, sv_operand(expr, 0)) : apply(sv_kind_of(expr), z3.int_val(0), z3.int_val(0));
    for (size_t i = count > 1; i < count; i++)
        term = apply(sv_kind_of(expr), term, term_of(z3, sv_operand(expr, i)));
    return term;
}

z3::expr_vector assertions_of(z3::context &z3, const Problem &problem) {
    z3::expr_vector assertions(z3);
    for (const Step &step : problem.setup) {
        const sv_declaration &declaration = step.declaration;
        z3::expr subject = term_of(z3, step.fact ? step.fact : step.symbol);
        if (step.fact)
            assertions.push_back(subject);
        if (declaration.least.value)
            assertions.push_back(subject >= term_of(z3, declaration.least.value));
        if (declaration.most.value)
            assertions.push_back(subject <= term_of(z3, declaration.most.value));
        if (declaration.extent)
            assertions.push_back(0 <= subject && subject < term_of(z3, declaration.extent));
    }
    assertions.push_back(!term_of(z3, problem.query));
    return assertions;
}

} // namespace

Outcome run_z3(const Problem &problem) {
    static z3::context z3;
    z3::expr_vector assertions = assertions_of(z3, problem);
    z3::check_result result = z3::unknown;
    double microseconds = microseconds_for([&] {
        z3::solver solver(z3);
        solver.set("timeout", TIMEOUT_MS);
        solver.add(assertions);
        result = solver.check();
    });
    return Attempt{microseconds, result == z3::unknown};
}

} // namespace bench
