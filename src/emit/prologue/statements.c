/* The steps of a plan as statements. */
#include "core/text.h"
#include "core/walk.h"
#include "emit/emit.h"
#include "emit/prologue/writer.h"

void write_line(Writer *writer, const char *line) {
    text_format(writer->ctx, &writer->text, "%s%s\n", *line ? writer->indent : "", line);
}

const char *spell_tuple(const Writer *writer, const char *const *items, size_t count) {
    bool is_python = writer->language == SV_PYTHON;
    Text text = {0};
    text_add(writer->ctx, &text, is_python ? "(" : "{");
    for (size_t k = 0; k < count; k++)
        text_format(writer->ctx, &text, "%s%s", k ? ", " : "", items[k]);
    text_add(writer->ctx, &text, !is_python ? "}" : count == 1 ? ", )" : ")");
    return text.items;
}

static void write_refusal_if(Writer *writer, const char *failure, Refusal refusal) {
    Context *ctx = writer->ctx;
    write_line(writer, writer->language == SV_PYTHON ? format_string(ctx, "if %s:", failure)
                                                     : format_string(ctx, "if (%s)", failure));
    write_line(writer, format_string(ctx, "    %s", spell_refusal(writer, refusal)));
}

static void write_check(Writer *writer, const Check *check) {
    Spelled failure = spell_failure(writer, unless_bypassed(writer->ctx, check->unless, check->condition));
    write_refusal_if(writer, failure.text,
                     (Refusal){check->problem, check->origin, check->condition, failure.may_overflow});
}

void write_variable(Writer *writer, const char *type, const char *name, const char *value) {
    Context *ctx = writer->ctx;
    write_line(writer, writer->language == SV_PYTHON ? format_string(ctx, "%s = %s", name, value)
                                                     : format_string(ctx, "%s%s = %s;", type, name, value));
}

/* A variable that is there for the host, which may not use it. */
static void write_result(Writer *writer, const char *type, const char *name, const char *value) {
    Context *ctx = writer->ctx;
    bool is_optional = writer->is_for_host;
    if (is_optional && writer->language == SV_CPP)
        type = format_string(ctx, "[[maybe_unused]] %s", type);
    write_variable(writer, type, name, value);
    if (is_optional && writer->language == SV_C)
        write_line(writer, format_string(ctx, "(void)%s;", name));
}

static void refuse_overflow(Writer *writer, Spelled spelled, Expr *value) {
    if (spelled.may_overflow)
        write_refusal_if(writer, "sv_overflow", (Refusal){.problem = "overflow", .subject = value});
}

static void write_definition(Writer *writer, const Step *step) {
    Expr *value = step->definition.value;
    const char *name = spell_symbol(writer, step->definition.symbol);
    Spelled spelled = spell_value(writer, value);
    Exprs symbols = {0};
    expr_collect_symbols(writer->ctx, value, &symbols);
    /* Compilers warn of dividing by a constant 0, even in an arm that is not chosen. */
    const char *type = symbols.count ? "const int64_t " : "int64_t ";
    (step->kind == STEP_BIND ? write_variable : write_result)(writer, type, name, spelled.text);
    refuse_overflow(writer, spelled, value);
}

/* A value that may overflow is computed and checked in a statement of its own. */
static const char *checked_value(Writer *writer, Expr *value) {
    Spelled spelled = spell_value(writer, value);
    if (!spelled.may_overflow)
        return spelled.text;
    const char *name = format_string(writer->ctx, "sv_value%u", writer->temporaries++);
    write_variable(writer, "const int64_t ", name, spelled.text);
    refuse_overflow(writer, spelled, value);
    return name;
}

/* C has no empty array. */
static const char *checked_tuple(Writer *writer, sv_list values) {
    const char **items = NEW_ARRAY(writer->ctx, const char *, values.count);
    for (size_t k = 0; k < values.count; k++)
        items[k] = checked_value(writer, values.items[k]);
    const char *tuple = spell_tuple(writer, items, values.count);
    if (writer->language != SV_C)
        return tuple;
    return values.count ? format_string(writer->ctx, "(const int64_t[])%s", tuple) : "NULL";
}

static void write_view(Writer *writer, const Step *view) {
    Context *ctx = writer->ctx;
    const char *name = target_name(ctx, view->name, writer->language);
    const char *sizes = checked_tuple(writer, view->layout.sizes);
    const char *strides = checked_tuple(writer, view->layout.strides);
    const char *layout =
        format_string(ctx, "%s, %s, %s", sizes, strides, checked_value(writer, view->layout.offset));
    if (writer->language == SV_C)
        write_result(writer, "const sv_tensor_info ", name,
                     format_string(ctx, "{%zu, %s}", view->layout.sizes.count, layout));
    else
        write_result(writer, "const at::Tensor ", name,
                     format_string(ctx, "%s.as_strided(%s)",
                                   target_name(ctx, view->layout.input, writer->language), layout));
}

static void write_output(Writer *writer, sv_list sizes) {
    const char *shape = checked_tuple(writer, sizes);
    write_result(writer, writer->language == SV_C ? "const int64_t *" : "const std::vector<int64_t> ",
                 format_string(writer->ctx, "sv_output%u", writer->outputs++), shape);
}

static void write_seed(Writer *writer, const Expr *seed) {
    static const char *const draws[] = {[SV_PYTHON] = "random.getrandbits(31)",
                                        [SV_C] = "rand() & INT32_MAX",
                                        [SV_CPP] =
                                            "at::randint(int64_t{1} << 31, {1}, at::kLong).item<int64_t>()"};
    write_result(writer, "const int64_t ", spell_symbol(writer, seed), draws[writer->language]);
}

static void write_input(Writer *writer, const Step *input) {
    Context *ctx = writer->ctx;
    const char *name = target_name(ctx, input->name, writer->language);
    if (writer->language != SV_PYTHON)
        return;
    write_line(writer, format_string(ctx, "sv_%s_size = %s.size()", name, name));
    if (input->reads_strides)
        write_line(writer, format_string(ctx, "sv_%s_stride = %s.stride()", name, name));
}

void write_statements(Writer *writer) {
    for (uint32_t i = 0; i < writer->plan->steps.count; i++) {
        const Step *step = &writer->plan->steps.items[i];
        switch (step->kind) {
        case STEP_INPUT: write_input(writer, step); break;
        case STEP_CHECK: write_check(writer, &step->check); break;
        case STEP_BIND:
        case STEP_PRECOMPUTE: write_definition(writer, step); break;
        case STEP_SEED: write_seed(writer, step->definition.symbol); break;
        case STEP_VIEW: write_view(writer, step); break;
        case STEP_OUTPUT: write_output(writer, step->layout.sizes); break;
        }
    }
}
