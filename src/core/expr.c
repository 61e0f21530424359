#include "core/expr.h"

#include <string.h>

#include "core/table.h"

/* Extending a longer node one operand at a time would take quadratic memory. */
enum { LONGEST_EXTENDED_NODE = 64 };
enum { FIRST_INDEX_HASH = 1 };

static inline Expr *allocate(Context *ctx, sv_kind kind, uint32_t count) {
    Expr *expr = arena_alloc(ctx, sizeof *expr + count * sizeof(Expr *));
    expr->kind = (uint8_t)kind;
    expr->contents = expr->depth = 0;
    expr->count = count;
    expr->size = 1;
    expr->visit = expr->normal_stamp = expr->answer_stamp = 0;
    expr->assumed = NULL;
    return expr;
}

static Expr *literal_at(Context *ctx, Num value, uint64_t hash) {
    for (Entry *entry = table_chain(&ctx->state.exprs, hash); entry; entry = entry->next) {
        Expr *known = (Expr *)entry;
        if (entry->hash == hash && known->kind == SV_INT && num_equal(known->value, value))
            return known;
    }
    Expr *expr = allocate(ctx, SV_INT, 0);
    expr->value = value;
    table_insert(ctx, &ctx->state.exprs, &expr->entry, hash);
    return expr;
}

Expr *expr_int(Context *ctx, Num value) {
    return literal_at(ctx, value, hash_mix(SV_INT, num_hash(value)));
}

Expr *expr_first_index(Context *ctx) {
    return literal_at(ctx, NUM(0), FIRST_INDEX_HASH);
}

bool is_first_index(const Expr *expr) {
    return expr_is_int(expr, 0) && expr->entry.hash == FIRST_INDEX_HASH;
}

Expr *expr_bool(Context *ctx, bool value) {
    return expr_node(ctx, value ? SV_TRUE : SV_FALSE, NULL, 0);
}

Symbol *symbol_find(Context *ctx, const char *name, size_t length) {
    uint64_t hash = hash_bytes(name, length);
    for (Entry *entry = table_chain(&ctx->state.names, hash); entry; entry = entry->next) {
        Symbol *known = (Symbol *)entry;
        if (entry->hash == hash && strncmp(known->name, name, length) == 0 && !known->name[length])
            return known;
    }
    return NULL;
}

static Symbol *new_symbol(Context *ctx, const char *name) {
    Symbol *symbol = NEW(ctx, Symbol);
    symbol->name = name;
    symbol->expr = allocate(ctx, SV_SYMBOL, 0);
    symbol->expr->symbol = symbol;
    return symbol;
}

Expr *expr_symbol(Context *ctx, const char *name, size_t length) {
    Symbol *symbol = symbol_find(ctx, name, length);
    if (symbol)
        return symbol->expr;
    symbol = new_symbol(ctx, arena_string(ctx, name, length));
    symbol->expr->entry.hash = hash_bytes(name, length);
    table_insert(ctx, &ctx->state.names, &symbol->entry, symbol->expr->entry.hash);
    return symbol->expr;
}

/* No name leads to it, so it is kept among the expressions. */
static Expr *local_symbol(Context *ctx, Expr *namesake, Expr *definition, Expr *flat) {
    uint64_t hash = hash_mix(namesake->entry.hash, (flat ? flat : definition)->entry.hash);
    for (Entry *entry = table_chain(&ctx->state.exprs, hash); entry; entry = entry->next) {
        const Symbol *known = ((Expr *)entry)->kind == SV_SYMBOL ? ((Expr *)entry)->symbol : NULL;
        if (known && known->namesake == namesake && known->definition == definition && known->flat == flat)
            return known->expr;
    }
    Symbol *symbol = new_symbol(ctx, namesake->symbol->name);
    symbol->entry.hash = namesake->symbol->entry.hash;
    symbol->namesake = namesake;
    symbol->definition = definition;
    symbol->flat = flat;
    symbol->expr->has_local = true;
    table_insert(ctx, &ctx->state.exprs, &symbol->expr->entry, hash);
    return symbol->expr;
}

Expr *expr_temporary(Context *ctx, Expr *namesake, Expr *value) {
    return local_symbol(ctx, namesake, value, NULL);
}

Expr *expr_fused_variable(Context *ctx, Expr *namesake, Expr *flat) {
    return local_symbol(ctx, namesake->has_local ? namesake->symbol->namesake : namesake, NULL, flat);
}

bool expr_is_own(const Context *ctx, const Expr *expr) {
    bool is_named = expr->kind == SV_SYMBOL && !expr->has_local;
    const Entry *own = is_named ? &expr->symbol->entry : &expr->entry;
    const Entry *entry = table_chain(is_named ? &ctx->state.names : &ctx->state.exprs, own->hash);
    while (entry && entry != own)
        entry = entry->next;
    return entry != NULL;
}

static Expr *copy_of_foreign(Context *ctx, const Expr *expr) {
    if (expr->kind == SV_INT)
        return is_first_index(expr) ? expr_first_index(ctx) : expr_int(ctx, num_import(ctx, expr->value));
    if (expr->kind == SV_SYMBOL && expr->has_local)
        return local_symbol(ctx, expr_import(ctx, expr->symbol->namesake),
                            expr_import(ctx, expr->symbol->definition), expr_import(ctx, expr->symbol->flat));
    if (expr->kind == SV_SYMBOL)
        return expr_symbol(ctx, expr->symbol->name, strlen(expr->symbol->name));
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < expr->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, expr_import(ctx, expr->operands[i]));
    return expr->count ? expr_from_stack(ctx, expr->kind, base) : expr_bool(ctx, expr->kind == SV_TRUE);
}

Expr *expr_import(Context *ctx, Expr *expr) {
    if (!expr || expr_is_own(ctx, expr))
        return expr;
    if (expr->visit != ctx->state.import) {
        expr->image = copy_of_foreign(ctx, expr);
        expr->visit = ctx->state.import;
    }
    return expr->image;
}

sv_list list_import(Context *ctx, sv_list list) {
    Expr **items = NEW_ARRAY(ctx, Expr *, list.count);
    for (size_t i = 0; i < list.count; i++)
        items[i] = expr_import(ctx, list.items[i]);
    return (sv_list){items, list.count};
}

static bool has_operands(const Expr *expr, Expr *const *operands, uint32_t count) {
    if (expr->count != count)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (expr->operands[i] != operands[i])
            return false;
    return true;
}

static void describe_operation(Expr *expr) {
    sv_kind kind = expr->kind;
    expr->has_bitwise |= has_trait(kind, IS_BITWISE);
    expr->has_shift |= has_trait(kind, IS_SHIFT);
    expr->has_lookup |= kind == SV_LOOKUP;
    expr->has_lazy |= has_trait(kind, IS_LAZY);
    expr->has_hard |= has_trait(kind, IS_CHOICE);
    expr->is_nonlinear |= kind == SV_POW;
}

static Expr *create(Context *ctx, sv_kind kind, Expr *const *operands, uint32_t count, uint64_t hash) {
    Expr *expr = allocate(ctx, kind, count);
    uint64_t size = 1;
    unsigned contents = 0;
    unsigned depth = 0;
    uint32_t literals = 0;
    bool has_neutral = false;
    for (uint32_t i = 0; i < count; i++) {
        const Expr *operand = expr->operands[i] = operands[i];
        contents |= operand->contents;
        size += operand->size;
        depth = operand->depth >= depth ? operand->depth + 1U : depth;
        if (operand->kind == SV_INT) {
            literals++;
            has_neutral |= is_neutral(kind, operand, i);
        }
    }
    if (depth > SV_MAX_DEPTH)
        fail(ctx, SV_ERROR_LIMIT, "the expression nests more than %d deep", SV_MAX_DEPTH);
    expr->contents = (uint16_t)contents;
    expr->depth = (uint16_t)depth;
    expr->size = size > UINT32_MAX ? UINT32_MAX : (uint32_t)size;
    expr->has_neutral |= has_neutral;
    if (kind == SV_MUL) {
        expr->is_nonlinear |= count > literals + 1;
    } else if (kind == SV_FLOORDIV || kind == SV_MOD) {
        expr->has_hard = true;
        expr->has_nested_division |= operands[0]->kind == SV_FLOORDIV;
        expr->is_nonlinear |= operands[1]->kind != SV_INT;
    } else if (kind != SV_ADD) {
        describe_operation(expr);
    }
    table_insert(ctx, &ctx->state.exprs, &expr->entry, hash);
    return expr;
}

static uint64_t hash_of_node(sv_kind kind, uint64_t operands) {
    return hash_mix(operands, (uint64_t)kind << 32);
}

/* Of a later operand of a sum. x + -3*y is printed as x - 3*y, and has that hash. */
static uint64_t hash_of_summand(Context *ctx, const Expr *summand) {
    if (!has_negative_scale(summand))
        return summand->kind == SV_NEG ? hash_mix(summand->operands[0]->entry.hash, 1) : summand->entry.hash;
    uint64_t factors = expr_int(ctx, num_neg(ctx, summand->operands[0]->value))->entry.hash;
    for (uint32_t i = 1; i < summand->count; i++)
        factors += summand->operands[i]->entry.hash;
    return hash_mix(hash_of_node(SV_MUL, factors), 1);
}

Expr *expr_node(Context *ctx, sv_kind kind, Expr *const *operands, uint32_t count) {
    if (count == 1 && has_trait(kind, TAKES_MORE))
        return operands[0];
    if (kind == SV_NEG && operands[0]->kind == SV_INT)
        return expr_int(ctx, num_neg(ctx, operands[0]->value));
    uint64_t weight =
        has_trait(kind, COMMUTES) && (count == 2 || !has_trait(kind, IS_CHOICE)) ? 1 : 0x9E3779B1;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++)
        hash = weight * hash +
               (kind == SV_ADD && i > 0 ? hash_of_summand(ctx, operands[i]) : operands[i]->entry.hash);
    hash = hash_of_node(kind, hash);
    for (Entry *entry = table_chain(&ctx->state.exprs, hash); entry; entry = entry->next) {
        Expr *known = (Expr *)entry;
        if (entry->hash == hash && known->kind == kind && has_operands(known, operands, count))
            return known;
    }
    return create(ctx, kind, operands, count, hash);
}

Expr *expr_from_stack(Context *ctx, sv_kind kind, uint32_t base) {
    Exprs *stack = &ctx->state.operands;
    Expr *expr = expr_node(ctx, kind, stack->items + base, stack->count - base);
    stack->count = base;
    return expr;
}

Expr *expr_unary(Context *ctx, sv_kind kind, Expr *operand) {
    return expr_node(ctx, kind, &operand, 1);
}

Expr *expr_binary(Context *ctx, sv_kind kind, Expr *left, Expr *right) {
    if (!has_trait(kind, TAKES_MORE) || left->kind != kind || left->count >= LONGEST_EXTENDED_NODE)
        return expr_node(ctx, kind, (Expr *[]){left, right}, 2);
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < left->count; i++)
        VEC_PUSH(ctx, ctx->state.operands, left->operands[i]);
    VEC_PUSH(ctx, ctx->state.operands, right);
    return expr_from_stack(ctx, kind, base);
}

Expr *expr_sub(Context *ctx, Expr *left, Expr *right) {
    return expr_binary(ctx, SV_ADD, left, expr_unary(ctx, SV_NEG, right));
}

Expr *expr_where(Context *ctx, Expr *condition, Expr *then, Expr *otherwise) {
    return expr_node(ctx, SV_WHERE, (Expr *[]){condition, then, otherwise}, 3);
}

Expr *expr_ceil_div(Context *ctx, Expr *dividend, Expr *divisor) {
    return expr_unary(ctx, SV_NEG, expr_binary(ctx, SV_FLOORDIV, expr_unary(ctx, SV_NEG, dividend), divisor));
}

Expr *expr_modular_indexing(Context *ctx, Expr *base, Expr *divisor, Expr *modulus) {
    Expr *quotient = expr_is_int(divisor, 1) ? base : expr_binary(ctx, SV_FLOORDIV, base, divisor);
    return expr_binary(ctx, SV_MOD, quotient, modulus);
}

Expr *all_of(Context *ctx, Exprs conditions) {
    return conditions.count ? expr_node(ctx, SV_AND, conditions.items, conditions.count)
                            : expr_bool(ctx, true);
}

Expr *any_of(Context *ctx, Exprs conditions) {
    return conditions.count ? expr_node(ctx, SV_OR, conditions.items, conditions.count)
                            : expr_bool(ctx, false);
}

Expr *expr_negate(Context *ctx, Expr *condition) {
    static const sv_kind opposite[] = {
        [SV_EQ] = SV_NE, [SV_NE] = SV_EQ, [SV_LT] = SV_GE, [SV_LE] = SV_GT, [SV_GT] = SV_LE, [SV_GE] = SV_LT};
    if (expr_is_comparison(condition))
        return expr_node(ctx, opposite[condition->kind], condition->operands, 2);
    if (condition->count == 0)
        return expr_bool(ctx, condition->kind == SV_FALSE);
    return condition->kind == SV_NOT ? condition->operands[0] : expr_unary(ctx, SV_NOT, condition);
}

Expr *expr_as_number(Context *ctx, Expr *expr) {
    if (!expr_is_condition(expr))
        return expr;
    if (expr->count == 0)
        return expr_int(ctx, NUM(expr->kind == SV_TRUE));
    return expr_where(ctx, expr, expr_int(ctx, NUM(1)), expr_int(ctx, NUM(0)));
}

static Expr *substitute(Context *ctx, Expr *expr, Stamp visit) {
    if (expr->visit == visit)
        return expr->image;
    if (expr->count == 0)
        return expr;
    uint32_t base = ctx->state.operands.count;
    for (uint32_t i = 0; i < expr->count; i++) {
        bool is_exponent = expr->kind == SV_POW && i == 1;
        VEC_PUSH(ctx, ctx->state.operands,
                 is_exponent ? expr->operands[i] : substitute(ctx, expr->operands[i], visit));
    }
    expr->image = expr_from_stack(ctx, expr->kind, base);
    expr->visit = visit;
    return expr->image;
}

Expr *expr_substitute(Context *ctx, Expr *expr, Expr *const *from, Expr *const *to, size_t count) {
    Stamp visit = fresh_stamp(ctx);
    for (size_t i = 0; i < count; i++) {
        from[i]->visit = visit;
        from[i]->image = to[i];
    }
    return substitute(ctx, expr, visit);
}

static Expr *expanded(Context *ctx, Expr *expr, bool also_fused, Stamp visit) {
    if (expr->visit == visit)
        return expr->image;
    Expr *image = expr;
    if (expr->kind == SV_SYMBOL) {
        Expr *value = also_fused && expr->symbol->flat ? expr->symbol->flat : expr->symbol->definition;
        image = value ? expanded(ctx, value, also_fused, visit) : expr;
    } else if (expr->count > 0) {
        uint32_t base = ctx->state.operands.count;
        bool is_same = true;
        for (uint32_t i = 0; i < expr->count; i++) {
            Expr *operand = expanded(ctx, expr->operands[i], also_fused, visit);
            is_same &= operand == expr->operands[i];
            VEC_PUSH(ctx, ctx->state.operands, operand);
        }
        image = is_same ? expr : expr_from_stack(ctx, expr->kind, base);
        ctx->state.operands.count = base;
    }
    expr->visit = visit;
    return expr->image = image;
}

Expr *expand_definitions(Context *ctx, Expr *expr) {
    return expanded(ctx, expr, false, fresh_stamp(ctx));
}

Expr *in_declared_symbols(Context *ctx, Expr *expr) {
    return expanded(ctx, expr, true, fresh_stamp(ctx));
}

static void collect_symbols(Context *ctx, Expr *expr, Exprs *symbols, Stamp visit) {
    expr->visit = visit;
    if (expr->kind == SV_SYMBOL)
        VEC_PUSH(ctx, *symbols, expr);
    for (uint32_t i = 0; i < expr->count; i++)
        if (expr->operands[i]->visit != visit && expr->operands[i]->kind != SV_INT)
            collect_symbols(ctx, expr->operands[i], symbols, visit);
}

void expr_collect_symbols(Context *ctx, Expr *expr, Exprs *symbols) {
    collect_symbols(ctx, expr, symbols, fresh_stamp(ctx));
}

Expr *expr_find_symbol_failing(Context *ctx, Expr *expr,
                               bool (*test)(const Context *ctx, const Expr *symbol)) {
    Exprs *stack = &ctx->state.operands;
    uint32_t base = stack->count;
    Expr *first = NULL;
    expr_collect_symbols(ctx, expr, stack);
    for (; stack->count > base; stack->count--)
        if (!test(ctx, stack->items[stack->count - 1]))
            first = stack->items[stack->count - 1];
    return first;
}

static bool is_size(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    return is_size_symbol(symbol);
}

bool has_only_sizes(Context *ctx, Expr *expr) {
    return !expr_find_symbol_failing(ctx, expr, is_size);
}

static bool is_launch_symbol(const Context *ctx, const Expr *symbol) {
    return is_size(ctx, symbol) || table_of(symbol);
}

bool is_fixed_at_launch(Context *ctx, Expr *expr) {
    return !expr_find_symbol_failing(ctx, expr, is_launch_symbol);
}

static bool is_no_loop(const Context *ctx, const Expr *symbol) {
    (void)ctx;
    return !is_loop_symbol(symbol);
}

bool has_loop_variable(Context *ctx, Expr *expr) {
    return expr_find_symbol_failing(ctx, expr, is_no_loop);
}

static uint32_t count_nodes(Expr *expr, Stamp visit) {
    if (expr->visit == visit)
        return 1;
    expr->visit = visit;
    uint32_t count = 1;
    for (uint32_t i = 0; i < expr->count; i++)
        count += count_nodes(expr->operands[i], visit);
    return count;
}

bool expr_uses(Context *ctx, Expr *expr, const Expr *symbol) {
    Stamp visit = fresh_stamp(ctx);
    (void)count_nodes(expr, visit);
    return symbol->visit == visit;
}

uint32_t node_count_of(Context *ctx, Expr *expr) {
    enum { SMALL_TREE = 128 };
    return expr->size <= SMALL_TREE ? expr->size : count_nodes(expr, fresh_stamp(ctx));
}
