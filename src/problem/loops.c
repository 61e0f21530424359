/* The statements about the loops and the kernel that runs them. */
#include "problem/statements.h"

/* ---- Nests and kernels ---- */

static void put_groups(Job *job, const sv_nest *nest) {
    open_group(job, labelled(job, "groups"), BRACKETED_LIST);
    for (size_t i = 0; i < nest->count; i++)
        put_exprs(job, NULL, nest->groups[i], AS_NAME);
    close_group(job);
}

static sv_expr *steps_of(sv_context *ctx, sv_list loops) {
    sv_expr *steps = sv_int(ctx, 1);
    for (size_t i = 0; i < loops.count; i++) {
        sv_declaration loop = {.extent = NULL};
        (void)sv_declaration_of(ctx, loops.items[i], &loop);
        steps = sv_mul(ctx, steps, loop.extent);
    }
    return steps;
}

static sv_expr *over_old_loops(sv_context *ctx, const sv_nest *nest, sv_expr *expr) {
    return sv_substitute(ctx, expr, nest->vars.items, nest->new_values.items, nest->count);
}

static const sv_nest *answer_loops(Job *job) {
    sv_list formulas = read_rest_as_list(job);
    const sv_nest *nest = sv_simplify_loops(job->ctx, formulas, NULL);
    need_of_rest(job, nest);
    for (size_t i = 0; job->options->on_claim && i < formulas.count; i++)
        claim(job, formulas.items[i], over_old_loops(job->ctx, nest, nest->indices.items[i]));
    for (size_t i = 0; job->options->on_claim && i < nest->count; i++)
        claim(job, steps_of(job->ctx, nest->groups[i]), over_old_loops(job->ctx, nest, nest->sizes.items[i]));
    put_groups(job, nest);
    put_exprs(job, labelled(job, "sizes"), nest->sizes, BEFORE_KERNEL);
    put_exprs(job, labelled(job, "indices"), nest->indices, IN_KERNEL);
    return nest;
}

const sv_access *as_loads(Job *job, sv_list indices) {
    sv_access *loads = NEW_ARRAY(job->in.ctx, sv_access, indices.count);
    for (size_t i = 0; i < indices.count; i++)
        loads[i] = (sv_access){SV_LOAD, indices.items[i]};
    return loads;
}

static const sv_nest *answer_kernel(Job *job) {
    sv_list indices = read_rest_as_list(job);
    set_origin(job);
    const sv_kernel *kernel = sv_simplify_kernel(job->ctx, as_loads(job, indices), indices.count, NULL);
    need_of_rest(job, kernel);
    put_groups(job, kernel->nest);
    put_exprs(job, labelled(job, "sizes"), kernel->sizes, BEFORE_KERNEL);
    put_exprs(job, labelled(job, "indices"), kernel->indices, IN_KERNEL);
    put_definitions(job, labelled(job, "precomputed"), kernel->precomputed, BEFORE_KERNEL);
    put_definitions(job, labelled(job, "temporaries"), kernel->temporaries, IN_KERNEL);
    return kernel->nest;
}

void run_loops(Job *job) {
    (void)answer_loops(job);
}

void run_kernel(Job *job) {
    if (!answer_plan(job))
        (void)answer_kernel(job);
}

void run_enter(Job *job) {
    bool is_kernel = accept(job, "kernel");
    if (!is_kernel)
        scan_expect(&job->in, "loops", "`enter loops EXPR, ...` or `enter kernel EXPR, ...`");
    job->op = is_kernel ? "kernel" : "loops";
    start_answer(job);
    need(job, sv_enter_nest(job->ctx, is_kernel ? answer_kernel(job) : answer_loops(job)) == SV_OK,
         job->in.cursor);
}

void run_split(Job *job) {
    static const char form[] = "split VAR into TILE, LANE < LENGTH: EXPR, ...";
    const char *start = job->in.cursor;
    sv_expr *var = read_symbol(job);
    expect(job, "into", form);
    const char *tile = read_word(job);
    expect(job, ",", form);
    const char *lane = read_word(job);
    expect(job, "<", form);
    sv_list length = read_until(job, ",:");
    if (length.count != 1)
        refuse(job, job->in.cursor, "expected `%s`", form);
    expect(job, ":", form);
    const sv_tiles *tiles = sv_split_loop(job->ctx, var, length.items[0], tile, lane, read_rest_as_list(job));
    need(job, tiles, start);
    put_expr(job, labelled(job, "count"), tiles->count, BEFORE_KERNEL);
    put_exprs(job, labelled(job, "whole"), tiles->whole, IN_KERNEL);
    put_expr(job, labelled(job, "tail_start"), tiles->tail_start, BEFORE_KERNEL);
    put_expr(job, labelled(job, "tail_length"), tiles->tail_length, BEFORE_KERNEL);
    put_exprs(job, labelled(job, "tail"), tiles->tail, IN_KERNEL);
}

/* ---- One index ---- */

void run_strides(Job *job) {
    sv_expr *index = read_rest(job);
    sv_list vars;
    need_of_rest(job, sv_loop_vars(job->ctx, &vars) == SV_OK);
    sv_stride *strides = NEW_ARRAY(job->in.ctx, sv_stride, vars.count);
    need_of_rest(job, sv_stride_vars(job->ctx, index, vars, strides) == SV_OK);
    put_exprs(job, labelled(job, "vars"), vars, AS_NAME);
    open_group(job, labelled(job, "strides"), BRACKETED_LIST);
    for (size_t i = 0; i < vars.count; i++)
        put_expr(job, NULL, strides[i].stride, BEFORE_KERNEL);
    close_group(job);
    open_group(job, "exact", HIDDEN_LIST);
    for (size_t i = 0; i < vars.count; i++)
        put_literal(job, NULL, strides[i].stride ? "true" : "false");
    close_group(job);
    /* With a loop, the strides have shown that the index is defined elsewhere. */
    sv_expr *offset = sv_offset_var(job->ctx, index, vars);
    need_of_rest(job, offset || (vars.count > 0 && sv_last_error(job->ctx)->status == SV_ERROR_DIVISION));
    put_expr(job, labelled(job, "offset"), offset, BEFORE_KERNEL);
}

const char *word_for_lanes(sv_lane_pattern pattern) {
    static const char *const words[] = {
        [SV_LANES_UNKNOWN] = "unknown", [SV_LANES_UNIFORM] = "uniform", [SV_LANES_CONTIGUOUS] = "contiguous"};
    return words[pattern];
}

void run_lanes(Job *job) {
    const char *start = job->in.cursor;
    int64_t lanes = 0;
    if (!is_digit(start[*start == '+']) || !sv_int_value(read_integer(job), &lanes) || lanes < 1)
        refuse(job, start, "expected a positive number of lanes; write `lanes N VAR EXPR`");
    const char *var_at = job->in.cursor;
    sv_expr *var = read_symbol(job);
    sv_lane_pattern pattern = SV_LANES_UNKNOWN;
    sv_status status = sv_lanes(job->ctx, read_rest(job), var, lanes, &pattern);
    need(job, status != SV_ERROR_ARGUMENT, var_at);
    need_of_rest(job, status == SV_OK);
    put_string(job, "result", word_for_lanes(pattern));
}

void run_fits32(Job *job) {
    sv_width width;
    need_of_rest(job, sv_fits_32_bits(job->ctx, read_rest(job), &width) == SV_OK);
    put_string(job, "result", width.fits ? "true" : "unknown");
    put_unless_empty(job, " needs ", "needs", width.guards, BEFORE_KERNEL);
}
