// The queries of a problem file, each with the declarations and facts above it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sizevars.h"

namespace bench {

enum class Task { Simplify, Prove, Check };

// A declaration or a fact, as text. What it lacks is empty.
struct Statement {
    sv_symbol_kind kind = SV_INT_SYMBOL;
    std::string name, hint, lo, hi, extent, fact;
};

struct Query {
    std::string path;
    int line;
    Task task;
    std::vector<Statement> setup;
    std::string text;
    sv_index_width width = SV_WIDTH_OF_QUERY;
};

// A statement as expressions: a fact, or else a declaration.
struct Step {
    sv_expr *fact, *symbol;
    sv_declaration declaration;
};

struct Problem {
    sv_context *ctx;
    Task task;
    std::vector<Step> setup;
    sv_expr *query;
};

using Context = std::unique_ptr<sv_context, void (*)(sv_context *)>;

inline Context new_context() {
    return {sv_create(nullptr), sv_destroy};
}

// Reads one statement a line, and throws on any but `case`, declarations, facts, `simplify`, `prove` and
// `check`.
std::vector<Query> read_queries(const std::string &path);
// Resets the context and builds the query's expressions there. It declares and assumes nothing.
Problem parse(sv_context *ctx, const Query &query);
// Declares and assumes. Throws if the library refuses.
void load(const Problem &problem);

} // namespace bench
