// What a pass does in two loops, where it meets `i = row*cols + col` and then `(i + cols) / cols`.
#include <cinttypes>
#include <cstdio>

#include <sizevars.hpp>

using namespace sizevars;

static void print(const sv_instruction &step) {
    std::printf("%%%zu = ", step.position);
    switch (step.op) {
    case SV_OP_VALUE: std::puts(static_cast<const char *>(step.value->user)); break;
    case SV_OP_CONSTANT: std::printf("%" PRId64 "\n", step.constant); break;
    case SV_OP_ADD:
        std::printf("add %%%zu, %%%zu\n", step.operands[0]->position, step.operands[1]->position);
        break;
    default: std::printf("opcode %d\n", step.op);
    }
}

int main() {
    char names[][5] = {"rows", "cols", "row", "col", "i"}; // a real host gives its own values
    Context context;
    sv_context *ctx = context.get();
    auto expr = [&](const sv_value *value) { return context.expr(value ? value->expr : nullptr); };
    auto loop = [&](Expr end, char *name) {
        return expr(sv_declare_loop(ctx, sv_int(ctx, 0), end.get(), sv_int(ctx, 1), 64, name));
    };
    Expr rows = expr(sv_declare_value(ctx, SV_NATURAL_NUMBER, 64, names[0]));
    Expr cols = expr(sv_declare_value(ctx, SV_NATURAL_NUMBER, 64, names[1]));

    Scope body(context);
    if (!body)
        return 1;
    Expr row = loop(rows, names[2]), col = loop(cols, names[3]);
    Expr i = expr(sv_define_value(ctx, (row * cols + col).get(), 64, names[4]));
    std::printf("i < rows*cols: %s\n", context.proves(i < rows * cols) ? "proved" : "unknown");

    sv_expr *next_row = truncdiv(i + cols, cols).get();
    const sv_code *code = sv_cheapest_code(ctx, {&next_row, 1}, 64, {});
    if (!code) {
        std::puts(context.error().c_str());
        return 1;
    }
    for (size_t place = 0; place < code->count; place++)
        print(*code->instructions[place]);
}
