#include "syntax/casts.h"

#include "syntax/characters.h"
#include "syntax/integers.h"

typedef enum { TYPE_SIGNED, TYPE_UNSIGNED, TYPE_BOOL, TYPE_DOUBLE, TYPE_OTHER_FLOAT } TypeKind;

struct Type {
    const char *name;
    TypeKind kind;
    unsigned bits;
};

/* A name comes before any that is its first word. As on Linux and macOS, `long` has 64 bits. A plain `char`
 * may be signed or not, so it has the values that both hold. */
static const Type c_types[] = {
    {"int64_t", TYPE_SIGNED, 64},
    {"long double", TYPE_OTHER_FLOAT, 0},
    {"long long int", TYPE_SIGNED, 64},
    {"long long", TYPE_SIGNED, 64},
    {"long int", TYPE_SIGNED, 64},
    {"long", TYPE_SIGNED, 64},
    {"ptrdiff_t", TYPE_SIGNED, 64},
    {"ssize_t", TYPE_SIGNED, 64},
    {"int", TYPE_SIGNED, 32},
    {"int32_t", TYPE_SIGNED, 32},
    {"short", TYPE_SIGNED, 16},
    {"int16_t", TYPE_SIGNED, 16},
    {"int8_t", TYPE_SIGNED, 8},
    {"size_t", TYPE_UNSIGNED, 64},
    {"uint64_t", TYPE_UNSIGNED, 64},
    {"unsigned long long", TYPE_UNSIGNED, 64},
    {"unsigned long", TYPE_UNSIGNED, 64},
    {"unsigned int", TYPE_UNSIGNED, 32},
    {"unsigned short", TYPE_UNSIGNED, 16},
    {"unsigned char", TYPE_UNSIGNED, 8},
    {"unsigned", TYPE_UNSIGNED, 32},
    {"uint32_t", TYPE_UNSIGNED, 32},
    {"uint16_t", TYPE_UNSIGNED, 16},
    {"uint8_t", TYPE_UNSIGNED, 8},
    {"char", TYPE_UNSIGNED, 7},
    {"bool", TYPE_BOOL, 0},
    {"double", TYPE_DOUBLE, 0},
    {"float", TYPE_OTHER_FLOAT, 0},
};

static const Type sized_types[] = {
    {"int64", TYPE_SIGNED, 64},    {"int32", TYPE_SIGNED, 32},    {"int16", TYPE_SIGNED, 16},
    {"int8", TYPE_SIGNED, 8},      {"uint64", TYPE_UNSIGNED, 64}, {"uint32", TYPE_UNSIGNED, 32},
    {"uint16", TYPE_UNSIGNED, 16}, {"uint8", TYPE_UNSIGNED, 8},   {"int1", TYPE_BOOL, 0},
    {"bool", TYPE_BOOL, 0},        {"float64", TYPE_DOUBLE, 0},   {"float32", TYPE_OTHER_FLOAT, 0},
};

const Type *sized_type(const char *name, size_t length) {
    for (size_t i = 0; i < COUNT_OF(sized_types); i++)
        if (is_word(name, length, sized_types[i].name))
            return &sized_types[i];
    return NULL;
}

const Type *type_at(sv_language language, const char *start, size_t *length) {
    size_t scope = starts_with(start, "std::") ? strlen("std::") : 0;
    for (size_t i = 0; i < COUNT_OF(c_types); i++) {
        *length = scope + strlen(c_types[i].name);
        if (starts_with(start + scope, c_types[i].name) && !is_word_character(start[*length]))
            return &c_types[i];
    }
    size_t module = starts_with(start, "tl.") ? strlen("tl.") : 0;
    *length = module + word_length(start + module);
    return module || language == SV_HALIDE ? sized_type(start + module, *length - module) : NULL;
}

bool is_int32(const Type *type) {
    return type->kind == TYPE_SIGNED && type->bits == 32;
}

/* ---- Ranges ---- */

static TypeRange range_of(Context *ctx, const Type *type) {
    bool is_signed = type->kind == TYPE_SIGNED;
    Num limit = num_pow(ctx, NUM(2), type->bits - is_signed);
    return (TypeRange){type->name, is_signed ? num_neg(ctx, limit) : NUM(0), num_sub(ctx, limit, NUM(1))};
}

static bool fits(const Site *site, Expr *value, const TypeRange *range) {
    return expr_is_condition(value) || (is_at_most(site, expr_int(site->ctx, range->least), value) &&
                                        is_at_most(site, value, expr_int(site->ctx, range->most)));
}

/* C widens a narrow type to `int` before it computes. The other languages do not. */
static bool has_wrapping_arithmetic(const Type *type, sv_language language) {
    return type->bits < 32 ? language != SV_CPP : type->kind == TYPE_UNSIGNED;
}

static void note_wrapping(const Site *site, TypeRange range) {
    TypeRange *shared = &site->reading->wrapping.range;
    if (shared->type) {
        range.type = num_less(range.most, shared->most) ? range.type : shared->type;
        range.least = num_max(range.least, shared->least);
        range.most = num_min(range.most, shared->most);
    }
    *shared = range;
}

void note_unsigned_literal(const Site *site, unsigned bits) {
    note_wrapping(
        site, range_of(site->ctx, &(Type){bits == 32 ? "unsigned" : "unsigned long", TYPE_UNSIGNED, bits}));
}

void refuse_wrapping(const Site *site, Value value) {
    const Wrapping *wrapping = &site->reading->wrapping;
    if (wrapping->is_checked && (value.fraction || !fits(site, value.expr, &wrapping->range)))
        fail_at(site->ctx, site->offset, SV_ERROR_SYNTAX,
                "arithmetic in `%s` wraps, and the facts do not show that this value fits it",
                wrapping->range.type);
}

/* ---- Conversion ---- */

/* An integer that does not fit wraps. A float that does not fit is undefined, like any other overflow. */
static Value to_integer(const Site *site, const Type *type, Value value) {
    bool is_signed = type->kind == TYPE_SIGNED;
    Expr *whole = value_round(site, value, ROUND_TO_ZERO, false);
    if (is_signed && (type->bits == 64 || (type->bits == 32 && value.fraction)))
        return value_of(whole);
    TypeRange range = range_of(site->ctx, type);
    if (!fits(site, value.fraction ? whole : value.expr, &range))
        fail_at(site->ctx, site->offset, SV_ERROR_SYNTAX,
                "a cast to `%s` may wrap; declare ranges or facts which show that the value fits",
                type->name);
    if (has_wrapping_arithmetic(type, site->language))
        note_wrapping(site, range);
    return value_of(whole);
}

Value type_convert(const Site *where, const Type *type, Value value) {
    Site site = *where;
    site.name = type->name;
    switch (type->kind) {
    case TYPE_DOUBLE: return fraction_as_double(&site, value);
    case TYPE_BOOL: return value_of(truth_of(site.ctx, value_expr(site.ctx, value)));
    case TYPE_OTHER_FLOAT:
        fail_at(site.ctx, site.offset, SV_ERROR_SYNTAX,
                "a cast to `%s` may round, so it has no exact meaning", type->name);
    default: return to_integer(&site, type, value);
    }
}
