/* The C++ type for each type of a schema. The rules are those of torchgen/api/cpp.py and lazy.py. */
#include <string.h>

#include "compiler/schema/schema.h"

static const BaseType base_types[] = {
    {"Tensor", "at::Tensor", LAZY_VALUE},
    {"Scalar", "at::Scalar", LAZY_VALUE},
    {"SymInt", "c10::SymInt", LAZY_VALUE},
    {"int", "int64_t", LAZY_CONSTANT},
    {"float", "double", LAZY_CONSTANT},
    {"bool", "bool", LAZY_CONSTANT},
    {"str", "c10::string_view", LAZY_CONSTANT},
    {"ScalarType", "at::ScalarType", LAZY_CONSTANT},
    {"Layout", "at::Layout", LAZY_CONSTANT},
    {"Device", "at::Device", LAZY_CONSTANT},
    {"MemoryFormat", "at::MemoryFormat", LAZY_CONSTANT},
    {"Generator", "at::Generator", LAZY_CONSTANT},
    {"SymBool", "c10::SymBool", LAZY_UNSUPPORTED},
    {"DeviceIndex", "at::DeviceIndex", LAZY_UNSUPPORTED},
    {"DimVector", "at::DimVector", LAZY_UNSUPPORTED},
    {"QScheme", "at::QScheme", LAZY_UNSUPPORTED},
    {"Storage", "at::Storage", LAZY_UNSUPPORTED},
    {"Stream", "at::Stream", LAZY_UNSUPPORTED},
};

/* Arguments that are not simply passed by value, or as an optional or an ArrayRef of their element. */
static const struct {
    const char *shape, *cpp;
    const char *if_written, *without_symint; /* NULL if that makes no difference */
} argument_types[] = {
    {"Tensor", "const at::Tensor &", "at::Tensor &", NULL},
    {"Tensor?", "const ::std::optional<at::Tensor> &", "at::Tensor &", NULL},
    {"Tensor[]", "at::TensorList", NULL, NULL},
    {"Tensor?[]", "const c10::List<::std::optional<at::Tensor>> &", NULL, NULL},
    {"Scalar", "const at::Scalar &", NULL, NULL},
    {"Scalar?", "const ::std::optional<at::Scalar> &", NULL, NULL},
    {"Scalar[]", "at::ArrayRef<at::Scalar>", NULL, NULL},
    {"int[]", "at::IntArrayRef", NULL, NULL},
    {"int[]?", "at::OptionalIntArrayRef", NULL, NULL},
    {"SymInt", "c10::SymInt", NULL, "int64_t"},
    {"SymInt[]", "c10::SymIntArrayRef", NULL, "at::IntArrayRef"},
    {"SymInt[]?", "at::OptionalSymIntArrayRef", NULL, "at::OptionalIntArrayRef"},
};

const BaseType *base_type_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(base_types); i++)
        if (strcmp(base_types[i].name, name) == 0)
            return &base_types[i];
    return NULL;
}

bool has_type(const Parameter *parameter, const char *shape) {
    return strcmp(parameter->type->shape, shape) == 0;
}

bool is_tensor_like(const Parameter *parameter) {
    return parameter->type->base == base_type_named("Tensor");
}

/* A list of bools is an array. NULL for any other type. */
static const char *array_type(Context *ctx, const Parameter *parameter, const SchemaType *type) {
    if (strcmp(type->shape, "bool[]") != 0)
        return NULL;
    if (!type->length)
        fail_at(ctx, parameter->offset, SV_ERROR_SYNTAX, "a list of `bool` needs a length, as in `bool[3]`");
    return format_string(ctx, "::std::array<bool,%u>", type->length);
}

static const char *argument_type(Context *ctx, const Parameter *argument, const SchemaType *type,
                                 bool symint) {
    for (size_t i = 0; i < COUNT_OF(argument_types); i++) {
        if (strcmp(argument_types[i].shape, type->shape) != 0)
            continue;
        if (argument->is_written && argument_types[i].if_written)
            return argument_types[i].if_written;
        return !symint && argument_types[i].without_symint ? argument_types[i].without_symint
                                                           : argument_types[i].cpp;
    }
    const char *whole = type->element ? array_type(ctx, argument, type) : type->base->cpp;
    return whole ? whole
                 : format_string(ctx, "%s<%s>", type->form == TYPE_LIST ? "at::ArrayRef" : "::std::optional",
                                 argument_type(ctx, argument, type->element, symint));
}

const char *cpp_argument_type(Context *ctx, const Parameter *argument, bool symint) {
    return argument_type(ctx, argument, argument->type, symint);
}

static const char *return_type(Context *ctx, const Parameter *result, const SchemaType *type) {
    if (!type->element)
        return result->is_written && is_tensor_like(result) ? "at::Tensor &" : type->base->cpp;
    const char *array = array_type(ctx, result, type);
    if (array)
        return array;
    if (type->form == TYPE_LIST && (result->is_written || type->length))
        fail_at(ctx, result->offset, SV_ERROR_SYNTAX,
                "a list that is returned can be neither mutable nor fixed");
    return format_string(ctx, "%s<%s>", type->form == TYPE_LIST ? "::std::vector" : "::std::optional",
                         return_type(ctx, result, type->element));
}

const char *cpp_return_type(Context *ctx, Parameters returns) {
    Text types = {0};
    for (uint32_t i = 0; i < returns.count; i++)
        text_format(ctx, &types, "%s%s", i ? "," : "",
                    return_type(ctx, &returns.items[i], returns.items[i].type));
    if (returns.count > 1)
        return format_string(ctx, "::std::tuple<%s>", types.items);
    return returns.count ? types.items : "void";
}
