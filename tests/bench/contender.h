// The tools that are timed. Each gets a problem that is parsed and not yet loaded.
#pragma once

#include <valgrind/callgrind.h>

#include <chrono>
#include <optional>

#include "workload.h"

namespace bench {

struct Attempt {
    double microseconds;
    size_t left; // hard operations in the answer, or 1 for a condition that stays undecided
};

// Empty if the tool cannot state the problem.
using Outcome = std::optional<Attempt>;

Outcome run_sizevars(const Problem &problem);
Outcome run_halide(const Problem &problem);
Outcome run_isl(const Problem &problem);
Outcome run_z3(const Problem &problem);

// growth.cpp: how our own time grows with the problem.
void print_growth(int repeats);

// instructions.cpp. `command` is this program with its arguments.
void print_instructions(const std::vector<Query> &queries, std::vector<std::string> command);
void run_for_counting(const std::vector<Query> &queries, size_t tool_count);

// main.cpp: discards the output, and throws if it fails.
void run_program(const std::vector<std::string> &command);

template <typename Work> double microseconds_for(Work work) {
    auto start = std::chrono::steady_clock::now();
    CALLGRIND_TOGGLE_COLLECT;
    work();
    CALLGRIND_TOGGLE_COLLECT;
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

// Every tool's answer is rebuilt as an sv_expr, so that one measure counts them all.
inline Outcome simplified_to(sv_context *ctx, sv_expr *answer, double microseconds) {
    sv_cost cost{};
    if (sv_cost_of(ctx, &answer, 1, &cost) != SV_OK)
        return std::nullopt;
    return Attempt{microseconds, cost.hard};
}

// The value of a literal that fits in a word.
inline std::optional<int64_t> word_of(const sv_expr *expr) {
    int64_t value = 0;
    return sv_int_value(expr, &value) ? std::optional(value) : std::nullopt;
}

} // namespace bench
