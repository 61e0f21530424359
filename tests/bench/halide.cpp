// Timed: Halide::Internal::simplify or can_prove alone. They take a constant range and a congruence for each
// symbol, and no other fact. Halide gets the tightest ranges that sizevars finds, free of charge.
#include <Halide.h>

#include "contender.h"

namespace bench {
namespace {

using namespace Halide::Internal;
using Halide::Expr;

struct Unsupported {};

struct Range {
    std::optional<int64_t> lo, hi;
};

// Halide reasons without overflow only in 32 bits, and takes their ends as bounds on every value.
bool fits(std::optional<int64_t> value) {
    return value && *value > -INT32_MAX && *value < INT32_MAX;
}

Range range_of(sv_context *ctx, sv_expr *expr) {
    sv_expr *lo = nullptr, *hi = nullptr;
    if (sv_bounds(ctx, expr, &lo, &hi) != SV_OK)
        throw Unsupported{};
    return {word_of(lo), word_of(hi)};
}

Expr combine(sv_kind kind, const Expr &a, const Expr &b) {
    static const std::map<sv_kind, Expr (*)(Expr, Expr)> makers = {
        {SV_ADD, Add::make}, {SV_MUL, Mul::make}, {SV_FLOORDIV, Div::make}, {SV_MOD, Mod::make},
        {SV_MIN, Min::make}, {SV_MAX, Max::make}, {SV_EQ, EQ::make},        {SV_NE, NE::make},
        {SV_LT, LT::make},   {SV_LE, LE::make},   {SV_GT, GT::make},        {SV_GE, GE::make},
        {SV_AND, And::make}, {SV_OR, Or::make}};
    if (a.type() != b.type())
        throw Unsupported{};
    return makers.at(kind)(a, b);
}

Expr to_halide(sv_context *ctx, sv_expr *expr);

Expr operand(sv_context *ctx, sv_expr *expr, size_t index) {
    return to_halide(ctx, sv_operand(expr, index));
}

Expr power(const Expr &base, int64_t exponent) {
    return exponent == 0 ? Expr(1) : exponent == 1 ? base : combine(SV_MUL, power(base, exponent - 1), base);
}

Expr fold_operands(sv_context *ctx, sv_expr *expr) {
    sv_kind kind = sv_kind_of(expr);
    // Halide's division is Euclidean, which is floor division unless the divisor is negative.
    if ((kind == SV_FLOORDIV || kind == SV_MOD) && range_of(ctx, sv_operand(expr, 1)).lo.value_or(-1) < 0)
        throw Unsupported{};
    Expr result = operand(ctx, expr, 0);
    for (size_t i = 1; i < sv_operand_count(expr); i++) {
        sv_expr *next = sv_operand(expr, i);
        bool is_subtracted = kind == SV_ADD && sv_kind_of(next) == SV_NEG;
        result = is_subtracted ? Sub::make(result, operand(ctx, next, 0))
                               : combine(kind, result, to_halide(ctx, next));
    }
    return result;
}

Expr to_halide(sv_context *ctx, sv_expr *expr) {
    switch (sv_kind_of(expr)) {
    case SV_INT: return fits(word_of(expr)) ? Expr(int(*word_of(expr))) : throw Unsupported{};
    case SV_SYMBOL: return Variable::make(Halide::Int(32), sv_symbol_name(expr));
    case SV_TRUE: return const_true();
    case SV_FALSE: return const_false();
    case SV_NEG: return Sub::make(0, operand(ctx, expr, 0));
    case SV_NOT: return Not::make(operand(ctx, expr, 0));
    case SV_ABS: return Max::make(operand(ctx, expr, 0), Sub::make(0, operand(ctx, expr, 0)));
    case SV_POW: return power(operand(ctx, expr, 0), *word_of(sv_operand(expr, 1)));
    case SV_WHERE: return Select::make(operand(ctx, expr, 0), operand(ctx, expr, 1), operand(ctx, expr, 2));
    default: return fold_operands(ctx, expr);
    }
}

sv_expr *from_halide(sv_context *ctx, const Expr &expr);

template <typename Node> sv_expr *binary(sv_context *ctx, sv_kind kind, const Expr &expr) {
    sv_expr *operands[] = {from_halide(ctx, expr.as<Node>()->a), from_halide(ctx, expr.as<Node>()->b)};
    return sv_build(ctx, kind, operands, 2);
}

sv_expr *from_halide(sv_context *ctx, const Expr &expr) {
    if (const Select *select = expr.as<Select>())
        return sv_where(ctx, from_halide(ctx, select->condition), from_halide(ctx, select->true_value),
                        from_halide(ctx, select->false_value));
    if (const Sub *sub = expr.as<Sub>())
        return sv_sub(ctx, from_halide(ctx, sub->a), from_halide(ctx, sub->b));
    switch (expr.node_type()) {
    case IRNodeType::IntImm: return sv_int(ctx, expr.as<IntImm>()->value);
    case IRNodeType::UIntImm: return sv_bool(ctx, is_const_one(expr));
    case IRNodeType::Variable: return sv_symbol(ctx, expr.as<Variable>()->name.c_str());
    case IRNodeType::Not: return sv_not(ctx, from_halide(ctx, expr.as<Not>()->a));
    case IRNodeType::Add: return binary<Add>(ctx, SV_ADD, expr);
    case IRNodeType::Mul: return binary<Mul>(ctx, SV_MUL, expr);
    case IRNodeType::Div: return binary<Div>(ctx, SV_FLOORDIV, expr);
    case IRNodeType::Mod: return binary<Mod>(ctx, SV_MOD, expr);
    case IRNodeType::Min: return binary<Min>(ctx, SV_MIN, expr);
    case IRNodeType::Max: return binary<Max>(ctx, SV_MAX, expr);
    case IRNodeType::EQ: return binary<EQ>(ctx, SV_EQ, expr);
    case IRNodeType::NE: return binary<NE>(ctx, SV_NE, expr);
    case IRNodeType::LT: return binary<LT>(ctx, SV_LT, expr);
    case IRNodeType::LE: return binary<LE>(ctx, SV_LE, expr);
    case IRNodeType::And: return binary<And>(ctx, SV_AND, expr);
    case IRNodeType::Or: return binary<Or>(ctx, SV_OR, expr);
    default: return nullptr;
    }
}

void collect_ranges(const Problem &problem, Scope<Interval> &ranges) {
    sv_list symbols{};
    sv_symbols_of(problem.ctx, problem.query, &symbols);
    for (size_t i = 0; i < symbols.count; i++) {
        Range range = range_of(problem.ctx, symbols.items[i]);
        ranges.push(sv_symbol_name(symbols.items[i]),
                    Interval(fits(range.lo) ? Expr(int(*range.lo)) : Interval::neg_inf(),
                             fits(range.hi) ? Expr(int(*range.hi)) : Interval::pos_inf()));
    }
}

// The facts of the form NAME % M == R.
void collect_congruences(const Problem &problem, Scope<ModulusRemainder> &congruences) {
    for (const Step &step : problem.setup) {
        sv_expr *left = sv_operand(step.fact, 0);
        const char *name = sv_symbol_name(sv_operand(left, 0));
        auto modulus = word_of(sv_operand(left, 1)), remainder = word_of(sv_operand(step.fact, 1));
        if (sv_kind_of(step.fact) == SV_EQ && sv_kind_of(left) == SV_MOD && name && modulus > 0 && remainder)
            congruences.push(name, ModulusRemainder(*modulus, *remainder));
    }
}

Outcome attempt(const Problem &problem) {
    load(problem);
    Expr query = to_halide(problem.ctx, problem.query);
    Scope<Interval> ranges;
    collect_ranges(problem, ranges);
    if (problem.task == Task::Prove) {
        Expr negation = Not::make(query);
        bool is_decided = false;
        double microseconds =
            microseconds_for([&] { is_decided = can_prove(query, ranges) || can_prove(negation, ranges); });
        return Attempt{microseconds, !is_decided};
    }
    Scope<ModulusRemainder> congruences;
    collect_congruences(problem, congruences);
    Expr answer;
    double microseconds = microseconds_for([&] { answer = simplify(query, true, ranges, congruences); });
    return simplified_to(problem.ctx, from_halide(problem.ctx, answer), microseconds);
}

} // namespace

Outcome run_halide(const Problem &problem) {
    try {
        return attempt(problem);
    } catch (const Unsupported &) {
        return std::nullopt;
    }
}

} // namespace bench
