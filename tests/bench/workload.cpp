#include "workload.h"

#include <fstream>
#include <regex>
#include <stdexcept>

namespace bench {
namespace {

std::string trimmed(const std::string &text) {
    size_t first = text.find_first_not_of(" \t\r");
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r") + 1 - first);
}

bool read_statement(const std::string &keyword, const std::string &rest, Statement &statement) {
    static const std::regex ranged(R"((\w+)(?:\s*=\s*(-?\d+))?(?:\s+in\s*(-?\d+)?\s*\.\.\s*(-?\d+)?)?)");
    size_t less = rest.find('<');
    std::smatch parts;
    if (keyword == "assume") {
        statement.fact = rest;
    } else if (keyword == "var" && less != std::string::npos) {
        statement.kind = SV_LOOP_SYMBOL;
        statement.name = trimmed(rest.substr(0, less));
        statement.extent = rest.substr(less + 1);
    } else if ((keyword == "size" || keyword == "int") && std::regex_match(rest, parts, ranged)) {
        statement.kind = keyword == "size" ? SV_SIZE_SYMBOL : SV_INT_SYMBOL;
        statement.name = parts[1];
        statement.hint = parts[2];
        statement.lo = keyword == "size" && !parts[3].matched ? "0" : parts[3].str();
        statement.hi = parts[4];
    } else {
        return false;
    }
    return true;
}

void require(sv_context *ctx, bool succeeded) {
    if (!succeeded)
        throw std::runtime_error(sv_last_error(ctx)->message);
}

sv_expr *expression(sv_context *ctx, const std::string &text) {
    sv_expr *expr = text.empty() ? nullptr : sv_parse(ctx, text.c_str());
    require(ctx, expr || text.empty());
    return expr;
}

} // namespace

std::vector<Query> read_queries(const std::string &path) {
    std::ifstream file(path);
    if (!file)
        throw std::runtime_error("cannot read " + path);
    std::vector<Query> queries;
    std::vector<Statement> setup;
    std::string text;
    for (int line = 1; std::getline(file, text); line++) {
        if (line == 1 && text.rfind("\xEF\xBB\xBF", 0) == 0)
            text.erase(0, 3);
        text = trimmed(text.substr(0, text.find('#')));
        std::string keyword = text.substr(0, text.find_first_of(" \t"));
        std::string rest = trimmed(text.substr(keyword.size()));
        if (keyword == "case")
            setup.clear();
        else if (keyword == "check")
            queries.push_back({path, line, Task::Check, setup, rest});
        else if (keyword == "simplify" || keyword == "prove")
            queries.push_back({path, line, keyword == "prove" ? Task::Prove : Task::Simplify, setup, rest});
        else if (!text.empty() && !read_statement(keyword, rest, setup.emplace_back())) {
            setup.pop_back();
            queries.push_back({path, line, Task::Simplify, setup, text});
        }
    }
    return queries;
}

Problem parse(sv_context *ctx, const Query &query) {
    sv_set_index_width(ctx, query.width);
    sv_reset(ctx);
    Problem problem{ctx, query.task, {}, expression(ctx, query.text)};
    for (const Statement &s : query.setup) {
        sv_declaration declaration{};
        declaration.kind = s.kind;
        declaration.least.value = expression(ctx, s.lo);
        declaration.most.value = expression(ctx, s.hi);
        declaration.example.value = expression(ctx, s.hint);
        declaration.extent = expression(ctx, s.extent);
        problem.setup.push_back({expression(ctx, s.fact), expression(ctx, s.name), declaration});
    }
    return problem;
}

void load(const Problem &problem) {
    sv_context *ctx = problem.ctx;
    for (const Step &step : problem.setup)
        require(ctx, step.fact ? sv_assume(ctx, step.fact) == SV_OK
                               : sv_declare(ctx, sv_symbol_name(step.symbol), &step.declaration) != nullptr);
}

} // namespace bench
