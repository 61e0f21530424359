#include "syntax/casts.h"

#include "syntax/characters.h"
#include "syntax/integers.h"

typedef enum { TYPE_INT64, TYPE_INT32, TYPE_BOOL, TYPE_DOUBLE, TYPE_WRAPPING, TYPE_OTHER_FLOAT } TypeKind;

struct Type {
    const char *name;
    TypeKind kind;
};

/* A name comes before any that is its first word. As on Linux and macOS, `long` has 64 bits. */
static const Type types[] = {
    {"int64_t", TYPE_INT64},
    {"long double", TYPE_OTHER_FLOAT},
    {"long long", TYPE_INT64},
    {"long int", TYPE_INT64},
    {"long", TYPE_INT64},
    {"ptrdiff_t", TYPE_INT64},
    {"ssize_t", TYPE_INT64},
    {"tl.int64", TYPE_INT64},
    {"int", TYPE_INT32},
    {"int32_t", TYPE_INT32},
    {"tl.int32", TYPE_INT32},
    {"bool", TYPE_BOOL},
    {"tl.int1", TYPE_BOOL},
    {"double", TYPE_DOUBLE},
    {"tl.float64", TYPE_DOUBLE},
    {"size_t", TYPE_WRAPPING},
    {"unsigned", TYPE_WRAPPING},
    {"short", TYPE_WRAPPING},
    {"char", TYPE_WRAPPING},
    {"uint64_t", TYPE_WRAPPING},
    {"uint32_t", TYPE_WRAPPING},
    {"uint16_t", TYPE_WRAPPING},
    {"uint8_t", TYPE_WRAPPING},
    {"int16_t", TYPE_WRAPPING},
    {"int8_t", TYPE_WRAPPING},
    {"float", TYPE_OTHER_FLOAT},
    {"tl.float32", TYPE_OTHER_FLOAT},
};

const Type *type_at(const char *start, size_t *length) {
    size_t scope = starts_with(start, "std::") ? strlen("std::") : 0;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        *length = scope + strlen(types[i].name);
        if (starts_with(start + scope, types[i].name) && !is_word_character(start[*length]))
            return &types[i];
    }
    return NULL;
}

static bool fits_32_bits(const Expr *expr) {
    return expr_is_condition(expr) || (expr->kind == SV_INT && num_bit_length(expr->value) < 32);
}

/* An integer that does not fit wraps. A float that does not fit is undefined, like any other overflow. */
Value type_convert(const Site *where, const Type *type, Value value) {
    Site site = *where;
    site.name = type->name;
    if (type->kind == TYPE_DOUBLE)
        return fraction_as_double(&site, value);
    if (type->kind == TYPE_BOOL)
        return value_of(truth_of(site.ctx, value_expr(site.ctx, value)));
    if (type->kind == TYPE_INT64 ||
        (type->kind == TYPE_INT32 && (value.fraction || fits_32_bits(value.expr))))
        return value_of(value_round(&site, value, ROUND_TO_ZERO, false));
    fail_at(site.ctx, site.offset, SV_ERROR_SYNTAX, "a cast to `%s` may %s, so it has no exact meaning",
            type->name, type->kind == TYPE_OTHER_FLOAT ? "round" : "wrap");
}
