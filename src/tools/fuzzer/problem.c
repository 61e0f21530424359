#include "tools/fuzzer/problem.h"

#include <inttypes.h>

int problem_find(const Problem *problem, const sv_expr *symbol) {
    const char *name = sv_symbol_name(symbol);
    for (int i = 0; i < problem->symbol_count; i++)
        if (sv_symbol_name(problem->symbols[i].symbol) == name)
            return i;
    return -1;
}

bool is_table_of(const Problem *problem, const sv_expr *expr) {
    int index = problem_find(problem, expr);
    return index >= 0 && problem->symbols[index].declaration.length;
}

bool mentions(const sv_expr *expr, const sv_expr *part) {
    bool found = expr == part;
    for (size_t i = 0; !found && i < sv_operand_count(expr); i++)
        found = mentions(sv_operand(expr, i), part);
    return found;
}

bool picks_steps(const Problem *problem, int index) {
    bool picks = problem->is_mask[index];
    for (int i = 0; i < problem->symbol_count && !picks; i++)
        picks = problem->symbols[i].declaration.extent &&
                mentions(problem->facts[index], problem->symbols[i].symbol);
    return picks;
}

void declare_stand_in_table(sv_context *ctx, const char *name) {
    sv_declare(ctx, name, &(sv_declaration){.kind = SV_TABLE_SYMBOL, .length = sv_int(ctx, INT64_MAX)});
}

void open_tables(const Problem *problem, sv_context *ctx) {
    (void)sv_push(ctx);
    for (int i = 0; i < problem->symbol_count; i++)
        if (problem->symbols[i].declaration.length)
            declare_stand_in_table(ctx, sv_symbol_name(problem->symbols[i].symbol));
}

sv_status problem_load(const Problem *problem, sv_expr **refused) {
    (void)sv_set_index_width(problem->ctx, problem->width);
    for (int i = 0; i < problem->symbol_count; i++) {
        const ProblemSymbol *entry = &problem->symbols[i];
        *refused = entry->declaration.extent;
        if (!sv_declare(problem->ctx, sv_symbol_name(entry->symbol), &entry->declaration))
            return sv_last_error(problem->ctx)->status;
    }
    for (int i = 0; i < problem->fact_count; i++) {
        *refused = problem->facts[i];
        sv_status status = (problem->is_mask[i] ? sv_mask : sv_assume)(problem->ctx, problem->facts[i]);
        if (status != SV_OK)
            return status;
    }
    return SV_OK;
}

static const char *text_of(sv_context *ctx, sv_expr *expr) {
    const char *text = expr ? sv_print(ctx, expr) : NULL;
    return text ? text : "";
}

static sv_expr *copy_of(sv_context *from, sv_expr *expr, sv_context *to) {
    return expr ? sv_parse(to, text_of(from, expr)) : NULL;
}

Problem problem_copy(const Problem *problem, sv_context *ctx) {
    Problem copy = *problem;
    copy.ctx = ctx;
    open_tables(problem, ctx);
    copy.query = copy_of(problem->ctx, copy.query, ctx);
    copy.second = copy_of(problem->ctx, copy.second, ctx);
    for (int i = 0; i < copy.fact_count; i++)
        copy.facts[i] = copy_of(problem->ctx, copy.facts[i], ctx);
    for (int i = 0; i < copy.symbol_count; i++) {
        ProblemSymbol *entry = &copy.symbols[i];
        sv_declaration *declaration = &entry->declaration;
        sv_expr **parts[] = {&entry->witness,          &declaration->length,        &declaration->least.value,
                             &declaration->most.value, &declaration->example.value, &declaration->extent};
        for (size_t part = 0; part < sizeof parts / sizeof *parts; part++)
            *parts[part] = copy_of(problem->ctx, *parts[part], ctx);
        entry->symbol = sv_symbol(ctx, sv_symbol_name(entry->symbol));
    }
    (void)sv_rollback(ctx);
    return copy;
}

static void write_declaration(sv_context *ctx, const ProblemSymbol *entry, FILE *out) {
    static const char *const keywords[] = {[SV_SIZE_SYMBOL] = "size",
                                           [SV_LOOP_SYMBOL] = "var",
                                           [SV_INT_SYMBOL] = "int",
                                           [SV_TABLE_SYMBOL] = "table"};
    const sv_declaration *declaration = &entry->declaration;
    fprintf(out, "%s %s", keywords[declaration->kind], sv_symbol_name(entry->symbol));
    if (declaration->extent)
        fprintf(out, " < %s", text_of(ctx, declaration->extent));
    if (declaration->length)
        fprintf(out, " [%s]", text_of(ctx, declaration->length));
    if (declaration->example.value)
        fprintf(out, " = %s", text_of(ctx, declaration->example.value));
    if (declaration->least.value || declaration->most.value)
        fprintf(out, " in %s..%s", text_of(ctx, declaration->least.value),
                text_of(ctx, declaration->most.value));
    fprintf(out, "%s%s\n", declaration->is_sorted ? " sorted" : "",
            declaration->is_distinct ? " distinct" : "");
}

size_t problem_write(const Problem *problem, FILE *out) {
    static const struct {
        const char *keyword, *ending;
    } queries[] = {
        [QUERY_SIMPLIFY] = {"simplify", ""},
        [QUERY_PROVE] = {"prove", ""},
        [QUERY_BOUNDS] = {"bounds", ""},
        [QUERY_SIGN] = {"bounds", "  # asked through sv_sign"},
        [QUERY_MULTIPLE] = {"prove", " == 0  # asked through sv_is_multiple_of"},
        [QUERY_SPECULATE] = {"simplify", "  # with --speculate"},
        [QUERY_GUARD] = {"guard", ""},
        [QUERY_LOOPS] = {"loops", ""},
        [QUERY_CHECK] = {"check", ""},
        [QUERY_RANGE] = {"range", ""},
        [QUERY_INJECTIVE] = {"injective", ""},
        [QUERY_EXCLUSIVE] = {"exclusive", ""},
        [QUERY_COVERS] = {"covers", ""},
    };
    static const char *const widths[] = {[SV_WIDTH_OF_QUERY] = "",
                                         [SV_WIDTH_32] = "  # with --width 32",
                                         [SV_WIDTH_64] = "  # with --width 64",
                                         [SV_WIDTH_UNBOUNDED] = "  # with --width unbounded"};
    fprintf(out, "case seed-%" PRIu64 "%s\n", problem->seed, widths[problem->width]);
    for (int i = 0; i < problem->symbol_count; i++)
        write_declaration(problem->ctx, &problem->symbols[i], out);
    for (int i = 0; i < problem->fact_count; i++)
        fprintf(out, "%s %s\n", problem->is_mask[i] ? "mask" : "assume",
                text_of(problem->ctx, problem->facts[i]));
    fprintf(out, "%s %s", queries[problem->kind].keyword, text_of(problem->ctx, problem->query));
    if (problem->second)
        fprintf(out, "%s %s",
                problem->kind == QUERY_COVERS      ? " <"
                : problem->kind == QUERY_EXCLUSIVE ? ":"
                                                   : ",",
                text_of(problem->ctx, problem->second));
    fprintf(out, "%s\n", queries[problem->kind].ending);
    return (size_t)problem->symbol_count + (size_t)problem->fact_count + 2;
}
