/* Pieces of a shape function, each given once for Python and once for C++. */
#include <string.h>

#include "emit/emit.h"
#include "emit/operator/operator.h"

static const char *filled(Context *ctx, const char *form, const char *before, const char *after,
                          const char *const *values) {
    Text text = {0};
    for (const char *mark; (mark = strchr(form, '$')); form = mark + 2) {
        text_add_span(ctx, &text, form, (size_t)(mark - form));
        text_format(ctx, &text, "%s%s%s", before, values[mark[1] - '0'], after);
    }
    text_add(ctx, &text, form);
    return text_string(&text);
}

const char *fill(const ShapeWriter *out, const char *python, const char *cpp, const char *const *values) {
    return filled(out->writer.ctx, out->writer.language == SV_PYTHON ? python : cpp, "", "", values);
}

void refuse_if(ShapeWriter *out, const char *condition, const char *message, const char *const *values) {
    bool is_python = out->writer.language == SV_PYTHON;
    const char *text =
        filled(out->writer.ctx, message, is_python ? "{" : "\", ", is_python ? "}" : ", \"", values);
    write_line(&out->writer, FILL(out, "if $0:", "if ($0)", condition));
    write_line(&out->writer, FILL(out, "    raise ValueError(f\"$0\")",
                                  "    throw std::invalid_argument(c10::str(\"$0\"));", text));
}

const char *name_of(const ShapeWriter *out, const Argument *argument) {
    return target_name(out->writer.ctx, argument->parameter->name, out->writer.language);
}

/* The dispatcher passes an optional tensor that is written as a plain one. */
static bool is_cpp_optional(const Argument *argument) {
    return argument->parameter->type->form == TYPE_OPTIONAL && !argument->parameter->is_written;
}

const char *value_of_argument(const ShapeWriter *out, const Argument *argument) {
    return FILL(out, "$0", is_cpp_optional(argument) ? "(*$0)" : "$0", name_of(out, argument));
}

const char *presence_of(const ShapeWriter *out, const Argument *argument) {
    if (argument->parameter->type->form != TYPE_OPTIONAL)
        return NULL;
    const char *cpp = !is_tensor_like(argument->parameter) ? "$0.has_value()"
                      : is_cpp_optional(argument)          ? "$0.has_value() && $0->defined()"
                                                           : "$0.defined()";
    return FILL(out, "$0 is not None", cpp, name_of(out, argument));
}

const char *shape_of(const ShapeWriter *out, const Argument *tensor) {
    return FILL(out, "tuple($0.size())", "$0.sizes()", value_of_argument(out, tensor));
}
