// How our time and memory depend on the size of a problem, and on what else is in the context.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <malloc.h>
#include <memory>
#include <stdexcept>

#include "contender.h"

namespace bench {
namespace {

using Context = std::unique_ptr<sv_context, void (*)(sv_context *)>;

void expect(sv_context *ctx, bool succeeded) {
    if (!succeeded)
        throw std::runtime_error(sv_last_error(ctx)->message);
}

Context context_with_guards(int count) {
    Context owner(sv_create(nullptr), sv_destroy);
    sv_context *ctx = owner.get();
    for (int i = 0; i < count; i++)
        expect(ctx, sv_guard_lt(ctx, sv_int(ctx, 3), sv_allocate_size(ctx, 8 + i, false)) == SV_OK);
    expect(ctx, sv_guard_mark(ctx) == size_t(count));
    return owner;
}

// Each query has a scope and a constant of its own, so no cache answers it.
double time_of_unrelated_query(int guards) {
    constexpr int QUERIES = 500;
    Context owner = context_with_guards(guards);
    sv_context *ctx = owner.get();
    double total = 0;
    for (int k = 2; k < QUERIES + 2; k++) {
        std::string block = std::to_string(k);
        sv_expr *extent = sv_parse(ctx, (block + "*rows*cols").c_str());
        sv_expr *query =
            sv_parse(ctx, ("i % cols + cols*(i // cols % rows) + i // (rows*cols) % " + block).c_str());
        total += microseconds_for([&] {
            sv_push(ctx);
            sv_declare_size(ctx, "rows", 4, 1, SV_NONE);
            sv_declare_size(ctx, "cols", 6, 1, SV_NONE);
            expect(ctx, sv_declare_var(ctx, "i", extent) && sv_simplify(ctx, query));
            sv_pop(ctx);
        });
    }
    return total / QUERIES;
}

sv_expr *symbol(sv_context *ctx, const char *stem, int index) {
    return sv_symbol(ctx, (stem + std::to_string(index)).c_str());
}

void simplify_sum(sv_context *ctx, const std::vector<sv_expr *> &terms, int divisor) {
    sv_expr *sum = sv_build(ctx, SV_ADD, terms.data(), terms.size());
    expect(ctx, sv_simplify(ctx, sv_floordiv(ctx, sum, sv_int(ctx, divisor))));
    if (sv_ran_out_of_fuel(ctx))
        std::printf("(%zu terms used up the fuel)\n", terms.size());
}

void many_terms(sv_context *ctx, int count) {
    std::vector<sv_expr *> terms;
    for (int i = 0; i < count; i++)
        terms.push_back(sv_mul(ctx, sv_int(ctx, 1 + i % 7), symbol(ctx, "a", i)));
    simplify_sum(ctx, terms, 5);
}

void many_digits(sv_context *ctx, int count) {
    std::vector<sv_expr *> terms;
    for (int i = 0; i < count; i++) {
        sv_declare_int(ctx, sv_symbol_name(symbol(ctx, "a", i)), 0, 4095);
        terms.push_back(sv_mod(ctx, symbol(ctx, "a", i), sv_int(ctx, 8)));
        terms.push_back(
            sv_mul(ctx, sv_int(ctx, 8 + i % 2), sv_floordiv(ctx, symbol(ctx, "a", i), sv_int(ctx, 8))));
    }
    simplify_sum(ctx, terms, 1);
}

void many_symbols(sv_context *ctx, int count) {
    for (int i = 0; i < count; i++) {
        sv_expr *size = sv_allocate_size(ctx, 2 + i, true);
        expect(ctx, sv_simplify(ctx, sv_max(ctx, size, sv_int(ctx, 1))) == size);
    }
}

void many_facts(sv_context *ctx, int count) {
    for (int i = 0; i < count; i++) {
        sv_verdict verdict = SV_UNKNOWN;
        sv_assume(ctx, sv_compare(ctx, symbol(ctx, "a", i), SV_LT, symbol(ctx, "a", i + 1)));
        sv_prove(ctx, sv_compare(ctx, symbol(ctx, "a", i / 2), SV_NE, symbol(ctx, "a", i / 2 + 1)), &verdict);
        expect(ctx, verdict == SV_PROVED);
    }
}

void many_loops(sv_context *ctx, int count) {
    std::vector<sv_expr *> terms;
    for (int i = 0; i < count; i++) {
        sv_expr *size = sv_allocate_size(ctx, 2 + i, false);
        terms.push_back(sv_mod(ctx, sv_declare_var(ctx, sv_symbol_name(symbol(ctx, "i", i)), size), size));
    }
    simplify_sum(ctx, terms, 1);
}

void many_cases(sv_context *ctx, int count) {
    for (int i = 0; i < count; i++) {
        sv_reset(ctx);
        many_digits(ctx, 2);
    }
}

void many_scopes(sv_context *ctx, int count) {
    sv_expr *extent = sv_mul(ctx, sv_int(ctx, 4), sv_allocate_size(ctx, 8, false));
    for (int k = 0; k < count; k++) {
        expect(ctx, sv_push(ctx) == SV_OK && sv_declare_var(ctx, "i", extent));
        expect(ctx, sv_simplify(ctx, sv_parse(ctx, "i % 4 + 4*(i // 4)")) && sv_pop(ctx) == SV_OK);
    }
}

void many_equal_sizes(sv_context *ctx, int count) {
    sv_expr *size = sv_allocate_size(ctx, 8, false);
    for (int k = 0; k < count; k++) {
        sv_expr *next = sv_allocate_size(ctx, 8, false);
        expect(ctx, sv_guard_equals(ctx, size, next) == SV_OK);
        size = next;
    }
}

void many_unequal_values(sv_context *ctx, int count) {
    sv_expr *size = sv_allocate_size(ctx, 1000000, false);
    for (int k = 0; k < count; k++)
        expect(ctx, sv_guard_true(ctx, sv_compare(ctx, size, SV_NE, sv_int(ctx, 7 * k))) == SV_OK);
}

// As the command does it.
void many_queries(sv_context *ctx, int count) {
    expect(ctx, sv_declare_var(ctx, "i", sv_declare_size(ctx, "n", 8, 1, SV_NONE)));
    for (int k = 0; k < count; k++) {
        expect(ctx, sv_simplify(ctx, sv_parse(ctx, ("(i + " + std::to_string(k) + "*n) // n % 8").c_str())));
        expect(ctx, sv_bytes_held(ctx) < 1 << 19 || sv_compact(ctx) == SV_OK);
    }
}

struct Usage {
    double microseconds = INFINITY, bytes = 0;
};

// The memory is what the context holds at the end.
Usage usage_of(void (*work)(sv_context *, int), int count, int repeats) {
    Usage usage;
    for (int pass = 0; pass < repeats; pass++) {
        Context owner(sv_create(nullptr), sv_destroy);
        usage.microseconds =
            std::min(usage.microseconds, microseconds_for([&] { work(owner.get(), count); }));
        usage.bytes = double(sv_bytes_held(owner.get()));
    }
    return usage;
}

void print_tenfold(int repeats) {
    constexpr struct {
        const char *name;
        void (*work)(sv_context *, int);
    } KINDS[] = {{"terms", many_terms},
                 {"digit pairs", many_digits},
                 {"symbols", many_symbols},
                 {"facts", many_facts},
                 {"loops", many_loops},
                 {"cases", many_cases},
                 {"scopes, one name", many_scopes},
                 {"guards a == b", many_equal_sizes},
                 {"guards s != k", many_unequal_values},
                 {"queries in one case", many_queries}};
    std::printf("\n%-22s %10s %10s\n", "from 1000 to 10000", "time", "memory");
    for (const auto &kind : KINDS) {
        Usage few = usage_of(kind.work, 1000, repeats), many = usage_of(kind.work, 10000, repeats);
        std::printf("%-22s %9.1fx %9.1fx\n", kind.name, many.microseconds / few.microseconds,
                    many.bytes / few.bytes);
    }
}

void print_repeated_query() {
    constexpr int QUERIES = 100000;
    Context owner = context_with_guards(0);
    sv_context *ctx = owner.get();
    sv_expr *query = sv_parse(ctx, "i % 32 + 32*(i // 32 % 4)");
    expect(ctx, sv_simplify(ctx, query));
    double total = microseconds_for([&] {
        for (int i = 0; i < QUERIES; i++)
            sv_simplify(ctx, query);
    });
    std::printf("A repeated query: %.0f ns\n", 1000 * total / QUERIES);
}

} // namespace

void print_growth(int repeats) {
    // Else only the small problems reuse their pages, and the large ones pay the kernel for new ones each
    // pass.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    double alone = INFINITY, guarded = INFINITY;
    for (int pass = 0; pass < repeats; pass++) {
        alone = std::min(alone, time_of_unrelated_query(0));
        guarded = std::min(guarded, time_of_unrelated_query(5000));
    }
    std::printf("\nA query beside 5000 guards on other sizes: %.2f us, %.2fx the %.2f us with none\n",
                guarded, guarded / alone, alone);
    print_repeated_query();
    print_tenfold(repeats);
}

} // namespace bench
