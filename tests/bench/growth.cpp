// How our time depends on what else is in the context.
#include <algorithm>
#include <cmath>
#include <cstdio>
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

} // namespace

void print_growth(int repeats) {
    double alone = INFINITY, guarded = INFINITY;
    for (int pass = 0; pass < repeats; pass++) {
        alone = std::min(alone, time_of_unrelated_query(0));
        guarded = std::min(guarded, time_of_unrelated_query(5000));
    }
    std::printf("\nA query beside 5000 guards on other sizes: %.2f us, %.2fx the %.2f us with none\n",
                guarded, guarded / alone, alone);
}

} // namespace bench
