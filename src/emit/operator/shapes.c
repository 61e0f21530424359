/* The code for what only whole shapes show at run time: leading sizes, broadcasts, optional and written
 * tensors, and the results. The plan has computed each listed shape as sv_output0, sv_output1, ... */
#include <string.h>

#include "emit/operator/operator.h"

const char *broadcast_helper(const ShapeWriter *out) {
    if (out->writer.language == SV_PYTHON)
        return "def sv_broadcast(name, size, shape):\n"
               "    a, b = (1, )*(len(shape) - len(size)) + size, (1, )*(len(size) - len(shape)) + shape\n"
               "    if any(m != n and m != 1 and n != 1 for m, n in zip(a, b)):\n"
               "        raise ValueError(f\"wrong size: cannot broadcast {name}, of shape {size}, with "
               "{shape}\")\n"
               "    return tuple(n if m == 1 else m for m, n in zip(a, b))\n\n\n";
    return "    const auto sv_broadcast = [](const char *name, at::IntArrayRef size, at::IntArrayRef shape) "
           "{\n"
           "        std::vector<int64_t> result = size.size() > shape.size() ? size.vec() : shape.vec();\n"
           "        for (size_t back = 1; back <= size.size() && back <= shape.size(); back++) {\n"
           "            const int64_t m = size[size.size() - back], n = shape[shape.size() - back];\n"
           "            if (m != n && m != 1 && n != 1)\n"
           "                throw std::invalid_argument(\n"
           "                    c10::str(\"wrong size: cannot broadcast \", name, \", of shape \", size, \", "
           "with \", "
           "shape));\n"
           "            result[result.size() - back] = m == 1 ? n : m;\n"
           "        }\n"
           "        return result;\n"
           "    };\n";
}

static const char *broadcast_with(ShapeWriter *out, const Argument *tensor, const char *shape) {
    out->broadcasts = true;
    return FILL(out, "sv_broadcast(\"$0\", $1, $2)", "sv_broadcast(\"$0\", $1, $2)", tensor->parameter->name,
                shape_of(out, tensor), shape);
}

/* The first is NULL if it always holds. */
static const char *both(const ShapeWriter *out, const char *first, const char *second) {
    return first ? FILL(out, "$0 and $1", "$0 && $1", first, second) : second;
}

static void refuse_shape_if(ShapeWriter *out, const char *condition, const Argument *tensor, const char *verb,
                            const char *expected) {
    const char *name = tensor->parameter->name;
    REFUSE_IF(
        out, both(out, presence_of(out, tensor), condition),
        format_string(out->writer.ctx, "wrong size: expected %s to %s $0, but its shape is $1", name, verb),
        FILL(out, "$0", "at::IntArrayRef($0)", expected), shape_of(out, tensor));
}

static const char *differs(const ShapeWriter *out, const char *a, const char *b) {
    return FILL(out, "$0 != $1", "!at::IntArrayRef($0).equals($1)", a, b);
}

/* ---- Inputs ---- */

static const char *leading_sizes(const ShapeWriter *out, const Argument *tensor) {
    const char *listed = format_string(out->writer.ctx, "%zu", tensor->shape.sizes.count);
    if (!tensor->shape.sizes.count)
        return shape_of(out, tensor);
    return FILL(out, "$0[:-$1]", "$0.slice(0, $0.size() - $1)", shape_of(out, tensor), listed);
}

void write_rank_limits(ShapeWriter *out) {
    Context *ctx = out->writer.ctx;
    for (uint32_t i = 0; i < out->op->schema->arguments.count; i++) {
        const Argument *tensor = &out->op->arguments[i];
        if (!tensor->shape.most_rank)
            continue;
        const char *rank = FILL(out, "len($0)", "$0.size()", shape_of(out, tensor));
        const char *most = format_string(ctx, "%zu", tensor->shape.most_rank);
        REFUSE_IF(out, both(out, presence_of(out, tensor), FILL(out, "$0 > $1", "$0 > $1", rank, most)),
                  format_string(ctx, "wrong rank: expected %s.dim() <= %s, but it is $0",
                                tensor->parameter->name, most),
                  rank);
    }
}

static void check_leading_sizes(ShapeWriter *out, const Argument *tensor) {
    const char *expected = leading_sizes(out, out->op->leader);
    refuse_shape_if(out, differs(out, leading_sizes(out, tensor), expected), tensor, "have the leading sizes",
                    expected);
}

static void check_listed_input(ShapeWriter *out, const Argument *tensor, const char *listed) {
    bool expands = tensor->shape.expands;
    const char *shape = expands ? broadcast_with(out, tensor, listed) : shape_of(out, tensor);
    refuse_shape_if(out, differs(out, shape, listed), tensor, expands ? "expand to" : "have the shape",
                    listed);
}

/* ---- Results ---- */

static void write_if_present(ShapeWriter *out, const Argument *argument, const char *statement) {
    const char *presence = presence_of(out, argument);
    if (presence)
        WRITE(out, "if $0:", "if ($0)", presence);
    WRITE(out, "$0$1", "$0$1;", presence ? "    " : "", statement);
}

static void write_broadcast(ShapeWriter *out, sv_names operands, const char *variable) {
    WRITE(out, "$0 = ()", "std::vector<int64_t> $0;", variable);
    for (size_t k = 0; k < operands.count; k++) {
        const Argument *operand = operator_argument(out->op, operands.items[k]);
        if (is_tensor_like(operand->parameter))
            write_if_present(
                out, operand,
                FILL(out, "$0 = $1", "$0 = $1", variable, broadcast_with(out, operand, variable)));
    }
}

/* Returns the variable that holds it. */
static const char *write_shape(ShapeWriter *out, const Result *result, const char *listed) {
    if (!result->shape.is_broadcast && !result->shape.has_leading)
        return listed;
    const char *variable = format_string(out->writer.ctx, "%s_whole", listed);
    if (result->shape.is_broadcast) {
        write_broadcast(out, result->shape.operands, variable);
        return variable;
    }
    WRITE(out, "$0 = $1 + $2", "std::vector<int64_t> $0 = $1.vec();", variable,
          leading_sizes(out, out->op->leader), listed);
    if (out->writer.language != SV_PYTHON)
        WRITE(out, "", "$0.insert($0.end(), $1.begin(), $1.end());", variable, listed);
    return variable;
}

/* PyTorch resizes an out tensor that has no elements, and deprecates resizing any other. */
static void check_destination(ShapeWriter *out, const Argument *tensor, const char *shape) {
    const char *has_elements = FILL(out, "0 not in $0.size()", "$0.numel() != 0", name_of(out, tensor));
    const char *is_wrong = differs(out, shape_of(out, tensor), shape);
    refuse_shape_if(out, both(out, is_out_argument(tensor->parameter) ? has_elements : NULL, is_wrong),
                    tensor, "have the output's shape", shape);
}

static const char *promoted_type(ShapeWriter *out, sv_names operands, const char *shape) {
    const char *state = format_string(out->writer.ctx, "%s_types", shape);
    WRITE(out, "", "at::native::ResultTypeState $0;", state);
    for (size_t k = 0; k < operands.count; k++) {
        const Argument *operand = operator_argument(out->op, operands.items[k]);
        write_if_present(out, operand,
                         FILL(out, "", "$0 = at::native::update_result_type_state($1, $0)", state,
                              value_of_argument(out, operand)));
    }
    return FILL(out, "", "at::native::result_type($0)", state);
}

static const char *type_of(const ShapeWriter *out, const Argument *argument) {
    return FILL(out, "", is_tensor_like(argument->parameter) ? "$0.scalar_type()" : "$0",
                name_of(out, argument));
}

static const char *type_from_inputs(ShapeWriter *out, const Result *result, const char *shape) {
    if (result->shape.is_broadcast)
        return promoted_type(out, result->shape.operands, shape);
    if (result->source)
        return type_of(out, result->source);
    for (uint32_t i = 0; i < out->op->schema->arguments.count; i++)
        if (has_type(out->op->arguments[i].parameter, "Tensor"))
            return type_of(out, &out->op->arguments[i]);
    return "c10::get_default_dtype_as_scalartype()";
}

static const char *scalar_type_of(ShapeWriter *out, const Result *result, const char *shape) {
    if (result->destination)
        return type_of(out, result->destination);
    if (result->shape.dtype)
        return result->scalar_type ? result->scalar_type
                                   : type_of(out, operator_argument(out->op, result->shape.dtype));
    const Argument *dtype = operator_argument(out->op, "dtype");
    if (dtype && has_type(dtype->parameter, "ScalarType"))
        return type_of(out, dtype);
    const char *type = type_from_inputs(out, result, shape);
    return dtype && has_type(dtype->parameter, "ScalarType?") ? FILL(out, "", "dtype.value_or($0)", type)
                                                              : type;
}

static const char *write_result(ShapeWriter *out, const Result *result, const char *listed) {
    const char *shape = write_shape(out, result, listed);
    if (result->destination)
        check_destination(out, result->destination, shape);
    return out->is_lazy
               ? FILL(out, "", "torch::lazy::Shape($0, $1)", scalar_type_of(out, result, shape), shape)
               : shape;
}

void write_results(ShapeWriter *out) {
    Context *ctx = out->writer.ctx;
    const BoundOperator *op = out->op;
    for (uint32_t i = 0; i < op->schema->arguments.count; i++)
        if (op->arguments[i].shape.has_leading && op->arguments[i].shape.sizes.count &&
            &op->arguments[i] != op->leader)
            check_leading_sizes(out, &op->arguments[i]);
    const char **results = NEW_ARRAY(ctx, const char *, op->results.count);
    for (uint32_t i = 0, listed = 0, count = 0; i < out->writer.plan->steps.count; i++) {
        const Step *step = &out->writer.plan->steps.items[i];
        if (step->kind != STEP_OUTPUT)
            continue;
        const char *shape = format_string(ctx, "sv_output%u", listed++);
        if (step->name) {
            check_listed_input(out, operator_argument(op, step->name), shape);
        } else {
            results[count] = write_result(out, &op->results.items[count], shape);
            count++;
        }
    }
    WRITE(out, "return $0", "return $0;", spell_tuple(&out->writer, results, op->results.count));
}
