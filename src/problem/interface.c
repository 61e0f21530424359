/* The statements about operators, and about what a prologue takes and returns. */
#include "problem/statements.h"

void run_op(Job *job) {
    need_parsed(job, sv_operator(job->ctx, job->in.cursor) == SV_OK, job->in.cursor);
}

/* In plain text, a line of its own. Nothing if `value` is NULL. */
static void put_line(Job *job, const char *key, const char *value) {
    if (!value)
        return;
    say(job, format_string(job->in.ctx, "\n    %s: ", key));
    put_string(job, key, value);
}

void run_schema(Job *job) {
    static const char *const kinds[] = {[SV_SCHEMA_FUNCTIONAL] = "functional",
                                        [SV_SCHEMA_INPLACE] = "inplace",
                                        [SV_SCHEMA_OUT] = "out",
                                        [SV_SCHEMA_MUTABLE] = "mutable"};
    const sv_schema *schema = sv_parse_schema(job->ctx, job->in.cursor);
    need_parsed(job, schema, job->in.cursor);
    put_string(job, "schema", schema->text);
    put_line(job, "kind", kinds[schema->kind]);
    put_line(job, "dispatcher", schema->dispatcher);
    put_line(job, "lazy_node", schema->lazy_node);
    if (schema->lazy_node) {
        say(job, "\n    lazy_values: ");
        open_group(job, "lazy_values", BRACKETED_LIST);
        for (size_t i = 0; i < schema->lazy_values.count; i++)
            put_string(job, NULL, schema->lazy_values.items[i]);
        close_group(job);
    }
    put_line(job, "out_variant", schema->out_variant);
    put_line(job, "copy_variant", schema->copy_variant);
}

/* A list of sizes, which may start with `...`. */
static sv_list read_shape(Job *job, bool *has_leading, const char *form) {
    expect(job, "[", form);
    *has_leading = accept(job, "...");
    if (*has_leading && *job->in.cursor != ']')
        expect(job, ",", form);
    sv_list sizes = read_items(job);
    expect(job, "]", form);
    return sizes;
}

static size_t read_rank_limit(Job *job) {
    expect(job, "<=", "input NAME [..., SIZE] rank <= 4");
    const char *start = job->in.cursor;
    int64_t most = 0;
    if (!sv_int_value(read_integer(job), &most) || most < 1 || most > SV_MAX_RANK)
        refuse(job, start, "a limit on the rank is from 1 to %d", SV_MAX_RANK);
    return (size_t)most;
}

void run_input(Job *job) {
    static const char form[] = "input NAME [SIZE, ...] strides [STRIDE, ...]";
    const char *start = job->in.cursor;
    const char *name = read_word(job);
    sv_argument_shape shape = {.expands = accept(job, "expands")};
    shape.sizes = read_shape(job, &shape.has_leading, form);
    bool is_plain = !shape.expands && !shape.has_leading;
    bool has_strides = is_plain && accept(job, "strides");
    sv_list strides = has_strides ? read_list(job, form) : (sv_list){0};
    if (shape.has_leading && accept(job, "rank"))
        shape.most_rank = read_rank_limit(job);
    expect_end(job, form);
    set_origin(job);
    need(job,
         is_plain ? sv_input(job->ctx, name, shape.sizes, has_strides ? &strides : NULL) != NULL
                  : sv_operator_input(job->ctx, name, &shape) == SV_OK,
         start);
}

/* After the bracket. */
static sv_names read_operands(Job *job) {
    VEC(const char *) names = {0};
    while (!accept(job, ")")) {
        if (names.count)
            expect(job, ",", "output broadcast(ARGUMENT, ...)");
        VEC_PUSH(job->in.ctx, names, read_word(job));
    }
    return (sv_names){names.items, names.count};
}

void run_output(Job *job) {
    static const char form[] = "output NAME [SIZE, ...]";
    const char *start = job->in.cursor;
    const char *name = read_word(job);
    if (scan_is_at_end(&job->in)) {
        need(job, sv_output_tensor(job->ctx, sv_find_tensor(job->ctx, name)) == SV_OK, start);
        return;
    }
    sv_result_shape shape = {.is_broadcast = strcmp(name, "broadcast") == 0 && accept(job, "(")};
    if (shape.is_broadcast)
        shape.operands = read_operands(job);
    else
        shape.sizes = read_shape(job, &shape.has_leading, form);
    shape.dtype = accept(job, "dtype") ? read_word(job) : NULL;
    expect_end(job, form);
    bool is_plain = !shape.has_leading && !shape.is_broadcast && !shape.dtype;
    need(job, (is_plain ? sv_output(job->ctx, shape.sizes) : sv_operator_output(job->ctx, &shape)) == SV_OK,
         start);
}
