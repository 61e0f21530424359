// Timed: the gist of the query under its facts and the way back to an expression, or the subset tests of a
// proof. Building isl's sets and functions is not timed, though it already normalises them.
// isl returns NULL for what is not quasi-affine: such a query is skipped, and such a fact left out.
#include <isl/aff.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <algorithm>
#include <map>
#include <memory>

#include "contender.h"

namespace bench {
namespace {

constexpr unsigned long MAX_OPERATIONS = 2000000;

isl_ctx *context() {
    static const std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> isl(isl_ctx_alloc(), isl_ctx_free);
    return isl.get();
}

isl_set *universe() {
    return isl_set_universe(isl_space_params_alloc(context(), 0));
}

isl_pw_aff *constant(int64_t value) {
    return isl_pw_aff_val_on_domain(universe(), isl_val_int_from_si(context(), value));
}

isl_pw_aff *quotient(isl_pw_aff *a, isl_pw_aff *b) {
    return isl_pw_aff_floor(isl_pw_aff_div(a, b));
}

isl_pw_aff *remainder(isl_pw_aff *a, isl_pw_aff *b) {
    isl_pw_aff *times = quotient(isl_pw_aff_copy(a), isl_pw_aff_copy(b));
    return isl_pw_aff_sub(a, isl_pw_aff_mul(times, b));
}

isl_set *to_set(const sv_expr *condition);

isl_pw_aff *to_function(const sv_expr *expr) {
    static const std::map<sv_kind, isl_pw_aff *(*)(isl_pw_aff *, isl_pw_aff *)> folds = {
        {SV_ADD, isl_pw_aff_add}, {SV_MUL, isl_pw_aff_mul}, {SV_FLOORDIV, quotient},
        {SV_MOD, remainder},      {SV_MIN, isl_pw_aff_min}, {SV_MAX, isl_pw_aff_max}};
    auto operand = [expr](size_t index) { return to_function(sv_operand(expr, index)); };
    sv_kind kind = sv_kind_of(expr);
    if (auto value = word_of(expr))
        return constant(*value);
    if (kind == SV_SYMBOL)
        return isl_pw_aff_param_on_domain_id(universe(),
                                             isl_id_alloc(context(), sv_symbol_name(expr), nullptr));
    if (kind == SV_NEG)
        return isl_pw_aff_neg(operand(0));
    if (kind == SV_ABS)
        return isl_pw_aff_max(operand(0), isl_pw_aff_neg(operand(0)));
    if (kind == SV_WHERE)
        return isl_pw_aff_cond(isl_set_indicator_function(to_set(sv_operand(expr, 0))), operand(1),
                               operand(2));
    if (!folds.count(kind))
        return nullptr;
    isl_pw_aff *result = operand(0);
    for (size_t i = 1; i < sv_operand_count(expr); i++)
        result = folds.at(kind)(result, operand(i));
    return result;
}

isl_set *to_set(const sv_expr *condition) {
    static const std::map<sv_kind, isl_set *(*)(isl_pw_aff *, isl_pw_aff *)> relations = {
        {SV_EQ, isl_pw_aff_eq_set}, {SV_NE, isl_pw_aff_ne_set}, {SV_LT, isl_pw_aff_lt_set},
        {SV_LE, isl_pw_aff_le_set}, {SV_GT, isl_pw_aff_gt_set}, {SV_GE, isl_pw_aff_ge_set}};
    sv_kind kind = sv_kind_of(condition);
    if (relations.count(kind))
        return relations.at(kind)(to_function(sv_operand(condition, 0)),
                                  to_function(sv_operand(condition, 1)));
    if (kind == SV_TRUE || kind == SV_FALSE)
        return kind == SV_TRUE ? universe() : isl_set_complement(universe());
    isl_set *result = to_set(sv_operand(condition, 0));
    for (size_t i = 1; i < sv_operand_count(condition); i++)
        result =
            (kind == SV_AND ? isl_set_intersect : isl_set_union)(result, to_set(sv_operand(condition, i)));
    return kind == SV_NOT ? isl_set_complement(result) : result;
}

sv_expr *operation_from_isl(sv_context *ctx, isl_ast_expr_op_type type,
                            const std::vector<sv_expr *> &operands) {
    static const std::map<isl_ast_expr_op_type, sv_kind> kinds = {{isl_ast_expr_op_add, SV_ADD},
                                                                  {isl_ast_expr_op_mul, SV_MUL},
                                                                  {isl_ast_expr_op_minus, SV_NEG},
                                                                  {isl_ast_expr_op_div, SV_FLOORDIV},
                                                                  {isl_ast_expr_op_fdiv_q, SV_FLOORDIV},
                                                                  {isl_ast_expr_op_pdiv_q, SV_FLOORDIV},
                                                                  {isl_ast_expr_op_pdiv_r, SV_MOD},
                                                                  {isl_ast_expr_op_zdiv_r, SV_MOD},
                                                                  {isl_ast_expr_op_min, SV_MIN},
                                                                  {isl_ast_expr_op_max, SV_MAX},
                                                                  {isl_ast_expr_op_cond, SV_WHERE},
                                                                  {isl_ast_expr_op_select, SV_WHERE},
                                                                  {isl_ast_expr_op_and, SV_AND},
                                                                  {isl_ast_expr_op_and_then, SV_AND},
                                                                  {isl_ast_expr_op_or, SV_OR},
                                                                  {isl_ast_expr_op_or_else, SV_OR},
                                                                  {isl_ast_expr_op_eq, SV_EQ},
                                                                  {isl_ast_expr_op_lt, SV_LT},
                                                                  {isl_ast_expr_op_le, SV_LE},
                                                                  {isl_ast_expr_op_gt, SV_GT},
                                                                  {isl_ast_expr_op_ge, SV_GE}};
    if (type == isl_ast_expr_op_sub)
        return sv_sub(ctx, operands[0], operands[1]);
    return kinds.count(type) ? sv_build(ctx, kinds.at(type), operands.data(), operands.size()) : nullptr;
}

// Frees `expr`.
sv_expr *from_isl(sv_context *ctx, isl_ast_expr *expr) {
    sv_expr *result = nullptr;
    if (isl_ast_expr_get_type(expr) == isl_ast_expr_op) {
        std::vector<sv_expr *> operands;
        for (int i = 0; i < isl_ast_expr_op_get_n_arg(expr); i++)
            operands.push_back(from_isl(ctx, isl_ast_expr_op_get_arg(expr, i)));
        result = operation_from_isl(ctx, isl_ast_expr_op_get_type(expr), operands);
    } else if (expr) {
        char *leaf = isl_ast_expr_to_C_str(expr);
        result = sv_parse(ctx, leaf);
        free(leaf);
    }
    isl_ast_expr_free(expr);
    return result;
}

// The facts, the extents and the tightest constant ranges that sizevars finds, where isl can state them.
std::vector<sv_expr *> affine_facts(const Problem &problem) {
    sv_context *ctx = problem.ctx;
    std::vector<sv_expr *> facts;
    auto add = [&](sv_expr *fact) {
        isl_set *set = fact ? to_set(fact) : nullptr;
        if (set)
            facts.push_back(fact);
        isl_set_free(set);
    };
    for (const Step &step : problem.setup) {
        sv_expr *lo = nullptr, *hi = nullptr;
        sv_bounds(ctx, step.symbol, &lo, &hi);
        add(sv_compare(ctx, step.symbol, SV_GE, lo));
        add(sv_compare(ctx, step.symbol, SV_LE, hi));
        add(sv_compare(ctx, step.symbol, SV_LT, step.declaration.extent));
        add(step.fact);
    }
    return facts;
}

std::vector<sv_expr *> symbols_of(sv_context *ctx, sv_expr *expr) {
    sv_list symbols{};
    sv_symbols_of(ctx, expr, &symbols);
    return {symbols.items, symbols.items + symbols.count};
}

// Each parameter slows isl down, so it gets only the facts that a chain of symbols ties to the query.
isl_set *domain_of(const Problem &problem) {
    std::vector<sv_expr *> facts = affine_facts(problem), pending = symbols_of(problem.ctx, problem.query);
    isl_set *domain = universe();
    while (!pending.empty()) {
        sv_expr *symbol = pending.back();
        pending.pop_back();
        for (sv_expr *&fact : facts) {
            std::vector<sv_expr *> mentioned = symbols_of(problem.ctx, fact);
            if (std::find(mentioned.begin(), mentioned.end(), symbol) == mentioned.end())
                continue;
            domain = isl_set_intersect(domain, to_set(fact));
            pending.insert(pending.end(), mentioned.begin(), mentioned.end());
            fact = nullptr;
        }
    }
    return domain;
}

Outcome prove(const Problem &problem) {
    isl_set *claim = to_set(problem.query);
    if (!claim)
        return std::nullopt;
    isl_set *domain = domain_of(problem);
    bool is_decided = false;
    double microseconds = microseconds_for([&] {
        is_decided = isl_set_is_subset(domain, claim) == isl_bool_true ||
                     isl_set_is_disjoint(domain, claim) == isl_bool_true;
    });
    isl_set_free(claim);
    isl_set_free(domain);
    return Attempt{microseconds, !is_decided};
}

Outcome simplify(const Problem &problem) {
    isl_pw_aff *function = to_function(problem.query);
    if (!function)
        return std::nullopt;
    isl_set *domain = isl_set_align_params(domain_of(problem), isl_pw_aff_get_domain_space(function));
    isl_ast_build *build = isl_ast_build_from_context(isl_set_copy(domain));
    isl_ast_expr *answer = nullptr;
    double microseconds = microseconds_for([&] {
        answer = isl_ast_build_expr_from_pw_aff(
            build, isl_pw_aff_coalesce(isl_pw_aff_gist_params(function, domain)));
    });
    isl_ast_build_free(build);
    isl_ctx_reset_operations(context());
    return simplified_to(problem.ctx, from_isl(problem.ctx, answer), microseconds);
}

} // namespace

Outcome run_isl(const Problem &problem) {
    isl_options_set_on_error(context(), ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(context(), MAX_OPERATIONS);
    isl_ctx_reset_operations(context());
    load(problem);
    return problem.task == Task::Prove ? prove(problem) : simplify(problem);
}

} // namespace bench
