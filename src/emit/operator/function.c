/* A shape function as a whole: its signature, and the order of its parts. */
#include <string.h>

#include "emit/emit.h"
#include "emit/operator/operator.h"
#include "syntax/characters.h"

static const char lazy_includes[] = "#include <ATen/native/TypeProperties.h>\n"
                                    "#include <torch/csrc/lazy/core/shape.h>\n\n";

/* ---- Signatures ---- */

/* The function imports nothing, so a constant of PyTorch's is its name, but for the numbers of at::Reduction.
 */
static const char *python_default(Context *ctx, const char *value) {
    static const char *const names[][2] = {{"Mean", "1"},      {"Sum", "2"},     {"inf", "1e999"},
                                           {"-inf", "-1e999"}, {"true", "True"}, {"false", "False"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(value, names[i][0]) == 0)
            return names[i][1];
    bool is_name = is_word_character(*value) && !is_digit(*value);
    return is_name && !is_one_of(value, strlen(value), "True False None")
               ? format_string(ctx, "\"%s\"", value)
               : value;
}

/* Python allows no positional parameter without a default after one with. */
static bool can_have_default(Parameters arguments, uint32_t position) {
    for (uint32_t i = position + 1; i < arguments.count && !arguments.items[i].is_keyword_only; i++)
        if (!arguments.items[i].default_value)
            return false;
    return arguments.items[position].default_value;
}

/* Callers pass `min=` by that name, although the body needs Python's own `min`. */
static const char *public_name(const ShapeWriter *out, const Argument *argument) {
    const char *name = argument->parameter->name, *inner = name_of(out, argument);
    bool hides_builtin =
        out->writer.language == SV_PYTHON && !starts_with(inner, "sv_") && !is_python_keyword(name);
    return hides_builtin ? name : inner;
}

static const char *names_of(const ShapeWriter *out,
                            const char *(*name)(const ShapeWriter *, const Argument *)) {
    Text text = {0};
    for (uint32_t i = 0; i < out->op->schema->arguments.count; i++)
        text_format(out->writer.ctx, &text, "%s%s", i ? ", " : "", name(out, &out->op->arguments[i]));
    return text_string(&text);
}

static const char *parameters_of(const ShapeWriter *out) {
    Context *ctx = out->writer.ctx;
    Parameters arguments = out->op->schema->arguments;
    bool is_python = out->writer.language == SV_PYTHON;
    Text text = {0};
    for (uint32_t i = 0; i < arguments.count; i++) {
        const Parameter *parameter = &arguments.items[i];
        text_add(ctx, &text, i ? ", " : "");
        if (is_python && starts_keywords(arguments, i))
            text_add(ctx, &text, "*, ");
        if (!is_python)
            text_format(ctx, &text, "%s ", cpp_argument_type(ctx, parameter, out->has_symints));
        text_add(ctx, &text, public_name(out, &out->op->arguments[i]));
        if (is_python && can_have_default(arguments, i))
            text_format(ctx, &text, "=%s", python_default(ctx, parameter->default_value));
    }
    return text_string(&text);
}

/* ---- The body ---- */

static InputUse use_of_input(const void *op, const char *name) {
    const Argument *argument = operator_argument(op, name);
    if (argument->shape.has_leading)
        return argument->shape.sizes.count ? INPUT_TRAILING : INPUT_IGNORED;
    return argument->shape.expands || has_type(argument->parameter, "Tensor?") ? INPUT_LISTED : INPUT_WHOLE;
}

static void mark_parameters_used(ShapeWriter *out) {
    Text text = {0};
    for (uint32_t i = 0; i < out->op->schema->arguments.count; i++)
        text_format(out->writer.ctx, &text, "%s(void)%s", i ? ", " : "",
                    name_of(out, &out->op->arguments[i]));
    if (text.count)
        WRITE(out, "", "$0;", text.items);
}

/* In C++ a size may have the name of its argument, and so the sizes get a block of their own. */
static void write_body(ShapeWriter *out) {
    Writer *writer = &out->writer;
    bool is_cpp = writer->language == SV_CPP;
    if (is_cpp)
        mark_parameters_used(out);
    PlanOptions options = {.host_sizes = read_numbers(out),
                           .ignores_contiguity = !tensors_of(writer->ctx)->has_used_strides,
                           .use_of_input = use_of_input,
                           .host = out->op};
    *writer->plan = plan_prologue(writer->ctx, &options);
    write_rank_limits(out);
    bool has_block = is_cpp && options.host_sizes.count;
    if (has_block) {
        write_line(writer, "{");
        writer->indent = "        ";
    }
    write_statements(writer);
    write_results(out);
    writer->indent = "    ";
    if (has_block)
        write_line(writer, "}");
}

static void write_function(ShapeWriter out, Text *file, const char *name) {
    Context *ctx = out.writer.ctx;
    Plan plan = {0};
    out.writer.plan = &plan;
    write_body(&out);
    bool is_python = out.writer.language == SV_PYTHON;
    const char *helper = out.broadcasts ? broadcast_helper(&out) : "";
    const char *shape = out.is_lazy ? "torch::lazy::Shape" : "std::vector<int64_t>";
    text_add(ctx, file, is_python ? helper : "");
    text_add(ctx, file,
             FILL(&out, "def $1($2):\n", "std::vector<$0> $1($2) {\n", shape, name, parameters_of(&out)));
    const char *outer = names_of(&out, public_name), *inner = names_of(&out, name_of);
    if (strcmp(outer, inner) != 0)
        text_format(ctx, file, "    return sv_body_of_%s(%s)\n\n\ndef sv_body_of_%s(%s):\n", name, outer,
                    name, inner);
    write_local_helpers(ctx, file, out.writer.helpers, out.writer.language, out.writer.indent);
    text_format(ctx, file, "%s%s%s", is_python ? "" : helper, text_string(&out.writer.text),
                is_python ? "" : "}\n");
}

static bool takes_symints(const Schema *schema) {
    for (uint32_t i = 0; i < schema->arguments.count; i++)
        if (schema->arguments.items[i].type->base == base_type_named("SymInt"))
            return true;
    return false;
}

/* torchgen calls NAME with ints for SymInts, or NAME_symint if the back end has symbolic sizes. */
static void write_lazy_functions(ShapeWriter out, Text *file, const char *name) {
    Context *ctx = out.writer.ctx;
    name = name ? name : format_string(ctx, "compute_shape_%s", kernel_name(ctx, out.op->schema));
    text_format(ctx, file, "%snamespace torch::lazy {\n\n", lazy_includes);
    for (int symint = 0; symint <= takes_symints(out.op->schema); symint++) {
        out.has_symints = symint;
        write_function(out, file, format_string(ctx, "%s%s", name, symint ? "_symint" : ""));
        text_add(ctx, file, "\n");
    }
    text_add(ctx, file, "} // namespace torch::lazy\n");
}

const char *write_shape_function(Context *ctx, sv_language language, const char *name, bool is_lazy) {
    BoundOperator op = match_operator(ctx);
    ShapeWriter out = {.writer = {.ctx = ctx, .language = language, .indent = "    ", .is_for_host = true},
                       .op = &op,
                       .is_lazy = is_lazy,
                       .has_symints = true};
    Text file = {0};
    text_add(ctx, &file, language == SV_CPP ? cpp_prologue_top : "");
    if (is_lazy)
        write_lazy_functions(out, &file, name);
    else
        write_function(out, &file, name ? name : "prologue");
    return text_string(&file);
}
