/* What goes around the statements: the top of the file, a signature and a return. */
#include "core/text.h"
#include "emit/emit.h"
#include "emit/prologue/writer.h"

typedef VEC(const char *) Names;

typedef struct {
    const char *name;
    Names inputs, shapes;
    Names values;       /* the sizes, the precomputed sizes and the seed */
    bool passes_values; /* some of them cannot be read off the inputs */
    bool has_seed;
} Interface;

static const char c_top[] = "#include <inttypes.h>\n#include <stdarg.h>\n#include <stdbool.h>\n"
                            "#include <stdio.h>\n#include <stdlib.h>\n\n"
                            "#ifndef SV_DEFINED_sv_tensor_info\n#define SV_DEFINED_sv_tensor_info\n"
                            "typedef struct {\n"
                            "    int64_t rank;\n"
                            "    const int64_t *sizes, *strides;\n"
                            "    int64_t offset;\n"
                            "} sv_tensor_info;\n#endif\n\n";

const char cpp_prologue_top[] =
    "#include <stdint.h>\n\n#include <stdexcept>\n#include <string>\n#include <vector>\n\n"
    "#include <ATen/ATen.h>\n\n";

static Interface interface_of(Writer *writer, const char *name) {
    Context *ctx = writer->ctx;
    Interface interface = {.name = name};
    for (uint32_t i = 0; i < writer->plan->steps.count; i++) {
        const Step *step = &writer->plan->steps.items[i];
        if (step->kind == STEP_INPUT)
            VEC_PUSH(ctx, interface.inputs, target_name(ctx, step->name, writer->language));
        if (step->kind == STEP_OUTPUT)
            VEC_PUSH(ctx, interface.shapes, format_string(ctx, "sv_output%u", interface.shapes.count));
        if (step->definition.symbol)
            VEC_PUSH(ctx, interface.values, spell_symbol(writer, step->definition.symbol));
        interface.has_seed |= step->kind == STEP_SEED;
        interface.passes_values |= step->kind == STEP_SEED || step->kind == STEP_PRECOMPUTE;
    }
    return interface;
}

static void add_parameter(Context *ctx, Text *parameters, const char *type, const char *name) {
    text_format(ctx, parameters, "%s%s%s", parameters->count ? ", " : "", type, name);
}

static const char *signature_of(const Writer *writer, const Interface *interface) {
    static const struct {
        const char *start, *input, *values, *end;
    } forms[] = {
        [SV_PYTHON] = {"def", "", "*, sv_values=None", ":"},
        [SV_C] = {"bool", "sv_tensor_info ", "int64_t *sv_values", " {"},
        [SV_CPP] = {"std::vector<std::vector<int64_t>>", "const at::Tensor &", "int64_t *sv_values = nullptr",
                    " {"},
    };
    Context *ctx = writer->ctx;
    sv_language language = writer->language;
    Text parameters = {0};
    for (uint32_t i = 0; i < interface->inputs.count; i++)
        add_parameter(ctx, &parameters, forms[language].input, interface->inputs.items[i]);
    for (uint32_t i = 0; i < interface->shapes.count && language == SV_C; i++)
        add_parameter(ctx, &parameters, "int64_t *", format_string(ctx, "sv_shape%u", i));
    if (interface->passes_values)
        add_parameter(ctx, &parameters, "", forms[language].values);
    if (language == SV_C)
        add_parameter(ctx, &parameters, "", "char *sv_message, size_t sv_capacity");
    return format_string(ctx, "%s %s(%s)%s\n", forms[language].start, interface->name,
                         text_string(&parameters), forms[language].end);
}

static void pass_values(Writer *writer, Names values) {
    Context *ctx = writer->ctx;
    bool is_python = writer->language == SV_PYTHON;
    write_line(writer, is_python ? "if sv_values is not None:" : "if (sv_values) {");
    for (uint32_t i = 0; i < values.count; i++)
        write_line(writer, is_python ? format_string(ctx, "    sv_values[\"%s\"] = %s", values.items[i],
                                                     values.items[i])
                                     : format_string(ctx, "    sv_values[%u] = %s;", i, values.items[i]));
    if (!is_python)
        write_line(writer, "}");
}

static void return_from_c(Writer *writer) {
    Context *ctx = writer->ctx;
    uint32_t number = 0;
    for (uint32_t i = 0; i < writer->plan->steps.count; i++) {
        const Step *step = &writer->plan->steps.items[i];
        if (step->kind != STEP_OUTPUT)
            continue;
        if (step->layout.sizes.count == 0)
            write_line(writer, format_string(ctx, "(void)sv_shape%u, (void)sv_output%u;", number, number));
        for (size_t k = 0; k < step->layout.sizes.count; k++)
            write_line(writer,
                       format_string(ctx, "sv_shape%u[%zu] = sv_output%u[%zu];", number, k, number, k));
        number++;
    }
    if (!writer->can_fail)
        write_line(writer, "(void)sv_message, (void)sv_capacity;");
    write_line(writer, "return true;");
}

static void end_function(Writer *writer, const Interface *interface) {
    const char *shapes = spell_tuple(writer, interface->shapes.items, interface->shapes.count);
    if (interface->passes_values)
        pass_values(writer, interface->values);
    if (writer->language == SV_C)
        return_from_c(writer);
    else
        write_line(writer,
                   format_string(writer->ctx, "return %s%s", shapes, writer->language == SV_CPP ? ";" : ""));
    if (writer->language != SV_PYTHON)
        text_add(writer->ctx, &writer->text, "}\n");
}

/* C has no local functions, so there even the bare statements come with a part for file scope. */
static void write_top(const Writer *writer, const Interface *interface, Text *file) {
    Context *ctx = writer->ctx;
    if (writer->language == SV_PYTHON && interface->has_seed)
        text_add(ctx, file, interface->name ? "import random\n\n\n" : "import random\n");
    if (writer->language == SV_CPP && interface->name)
        text_add(ctx, file, cpp_prologue_top);
    if (writer->language == SV_C) {
        text_add(ctx, file, c_top);
        text_add(ctx, file, writer->can_fail ? c_refusal : "");
        write_file_helpers(ctx, file, writer->helpers);
        text_add(ctx, file, interface->name ? "" : "/* Inside the function: */\n");
    }
}

const char *write_prologue(Context *ctx, Plan *plan, sv_language language, const char *name) {
    Writer writer = {
        .ctx = ctx, .plan = plan, .language = language, .indent = name ? "    " : "", .is_for_host = !name};
    Interface interface = interface_of(&writer, name);
    write_statements(&writer);
    if (name)
        end_function(&writer, &interface);
    Text file = {0};
    write_top(&writer, &interface, &file);
    if (name)
        text_add(ctx, &file, signature_of(&writer, &interface));
    write_local_helpers(ctx, &file, writer.helpers, language, writer.indent);
    text_add(ctx, &file, text_string(&writer.text));
    return text_string(&file);
}
