/* The answer of `kernel EXPR, ...: lanes N`, a plan for the launch. */
#include "problem/statements.h"

static const char form[] = "kernel EXPR, ...: lanes N [block N]";

static int64_t read_count(Job *job) {
    const char *start = job->in.cursor;
    int64_t count = 0;
    if (!is_digit(*start) || !sv_int_value(read_integer(job), &count) || count < 1)
        refuse(job, start, "expected a positive number; write `%s`", form);
    return count;
}

static void put_number(Job *job, const char *key, int64_t number) {
    put_literal(job, key, format_string(job->in.ctx, "%lld", (long long)number));
}

/* In plain text, the key if it is so. */
static void put_flag(Job *job, const char *key, bool is_so) {
    sv_field *field = put_literal(job, key, NULL);
    field->kind = SV_FIELD_LITERAL;
    field->text = is_so ? "true" : "false";
    if (is_so)
        say(job, format_string(job->in.ctx, ", %s", key));
}

/* `code` is NULL unless the answer is in a language. */
static void put_code(Job *job, const char *key, sv_expr *expr, const char *const *code, size_t index) {
    if (code)
        put_string(job, key, code[index]);
    else
        put_expr(job, key, expr, AS_PROBLEM_TEXT);
}

static void put_value(Job *job, const sv_variant *variant, size_t index, const sv_variant_code *code) {
    const sv_placed_value *value = &variant->values[index];
    open_group(job, NULL, BARE_OBJECT);
    say(job, "\n  ");
    put_expr(job, "name", value->symbol, AS_NAME);
    say(job, " = ");
    put_code(job, "value", value->value, code->values, index);
    say(job, "  # depth ");
    put_number(job, "depth", (int64_t)value->depth);
    put_flag(job, "uniform", value->is_uniform && variant->has_vectors);
    put_flag(job, "unsigned", value->is_unsigned);
    if (value->multiplier) {
        say(job, ", by ");
        put_expr(job, "multiplier", value->multiplier, AS_NAME);
        say(job, " and ");
        put_expr(job, "shift", value->shift, AS_NAME);
    }
    close_group(job);
}

static void put_access(Job *job, const sv_variant *variant, size_t index, const sv_variant_code *code) {
    const sv_placed_access *access = &variant->accesses[index];
    open_group(job, NULL, BARE_OBJECT);
    say(job, "\n  index ");
    put_code(job, "index", access->index, code->accesses, index);
    if (variant->has_vectors) {
        say(job, "  # ");
        put_string(job, "pattern", word_for_lanes(access->pattern));
        if (access->pattern == SV_LANES_CONTIGUOUS)
            put_number(job, labelled(job, "along"), (int64_t)access->along);
        put_flag(job, "aligned", access->start);
    }
    close_group(job);
}

static void put_variant(Job *job, const sv_plan *plan, size_t index) {
    const sv_variant *variant = &plan->variants[index];
    const sv_variant_code *code = job->options->as_code
                                      ? sv_print_variant(job->ctx, plan, index, job->options->language)
                                      : &(sv_variant_code){0};
    need(job, code, job->in.text);
    open_group(job, NULL, BARE_OBJECT);
    say(job, format_string(job->in.ctx, "\nvariant %zu:", index));
    put_number(job, labelled(job, "bits"), variant->bits);
    open_group(job, labelled(job, "lanes"), BRACKETED_LIST);
    for (size_t i = 0; i < plan->sizes.count; i++)
        put_number(job, NULL, variant->lanes[i]);
    close_group(job);
    put_exprs(job, labelled(job, "test"), variant->test, ON_THE_HOST);
    open_group(job, "values", BARE_LIST);
    for (size_t i = 0; i < variant->value_count; i++)
        put_value(job, variant, i, code);
    close_group(job);
    say(job, "\n  masks ");
    open_group(job, "masks", BRACKETED_LIST);
    for (size_t i = 0; i < variant->masks.count; i++)
        put_code(job, NULL, variant->masks.items[i], code->masks, i);
    close_group(job);
    open_group(job, "accesses", BARE_LIST);
    for (size_t i = 0; i < variant->access_count; i++)
        put_access(job, variant, i, code);
    close_group(job);
    close_group(job);
}

/* The colon before `lanes N`, or NULL. Any other belongs to a choice in C. */
static const char *start_of_options(Job *job) {
    Scanner in = job->in;
    for (in.cursor += length_until(in.cursor, ":#"); *in.cursor == ':';
         in.cursor += length_until(in.cursor, ":#")) {
        const char *colon = in.cursor;
        if (scan_accept(&in, ":") && scan_accept(&in, "lanes") && is_digit(*in.cursor))
            return colon;
    }
    return NULL;
}

bool answer_plan(Job *job) {
    const char *start = job->in.cursor, *colon = start_of_options(job);
    if (!colon)
        return false;
    sv_list indices = read_up_to(job, colon);
    sv_plan_options options = {0};
    expect(job, ":", form);
    expect(job, "lanes", form);
    options.lanes = read_count(job);
    options.block = accept(job, "block") ? read_count(job) : 0;
    expect_end(job, form);
    set_origin(job);
    const sv_plan *plan = sv_plan_kernel(job->ctx, as_loads(job, indices), indices.count, &options);
    need(job, plan, start);
    put_exprs(job, labelled(job, "vars"), plan->loops->vars, AS_NAME);
    put_exprs(job, labelled(job, "sizes"), plan->sizes, ON_THE_HOST);
    put_exprs(job, labelled(job, "old_values"), plan->loops->old_values, IN_KERNEL);
    put_expr(job, labelled(job, "choice"), plan->choice, ON_THE_HOST);
    say(job, "\nprecomputed ");
    put_definitions(job, "precomputed", plan->precomputed, ON_THE_HOST);
    open_group(job, "variants", BARE_LIST);
    for (size_t i = 0; i < plan->count; i++)
        put_variant(job, plan, i);
    close_group(job);
    return true;
}
