/* The statements about hints and guards. */
#include "problem/statements.h"

static sv_expr *read_guarded(Job *job) {
    set_origin(job);
    return read_rest(job);
}

static void put_truth(Job *job, bool truth) {
    put_string(job, "result", truth ? "true" : "false");
}

void run_guard(Job *job) {
    sv_expr *condition = read_guarded(job);
    bool truth = false;
    need_of_rest(job, sv_guard(job->ctx, condition, &truth) == SV_OK);
    claim(job, condition, sv_bool(job->ctx, truth));
    put_truth(job, truth);
}

/* Its answer may be the default, so it claims nothing. */
void run_guard_or(Job *job) {
    sv_list parts = read_rest_as_list(job);
    sv_kind fallback = parts.count == 2 ? sv_kind_of(parts.items[1]) : SV_INT;
    if (fallback != SV_TRUE && fallback != SV_FALSE)
        scan_fail(&job->in, "`guard_or COND, True` or `guard_or COND, False`");
    set_origin(job);
    bool truth = false;
    need_of_rest(job, sv_guard_or(job->ctx, parts.items[0], fallback == SV_TRUE, &truth) == SV_OK);
    put_truth(job, truth);
}

void run_maybe_guard(Job *job) {
    sv_expr *condition = read_guarded(job);
    bool holds = false;
    need_of_rest(job, sv_maybe_guard(job->ctx, condition, &holds) == SV_OK);
    if (holds)
        claim(job, condition, sv_bool(job->ctx, true));
    put_string(job, "result", holds ? "true" : "unknown");
}

void run_assert(Job *job) {
    need_of_rest(job, sv_assert_at_run_time(job->ctx, read_guarded(job)) == SV_OK);
}

/* "n >= 8 (file:3)" in plain text, and ["n >= 8", "file:3"] in JSON. */
static void put_guard_and_origin(Job *job, const char *key, const sv_guard_info *guard) {
    open_group(job, key, BARE_LIST);
    put_guard(job, NULL, guard);
    say(job, guard->origin ? " (" : "");
    (guard->origin ? put_string : put_literal)(job, NULL, guard->origin);
    say(job, guard->origin ? ")" : "");
    close_group(job);
}

void run_guards(Job *job) {
    sv_guard_list guards;
    expect_end(job, "guards");
    need(job, sv_guards(job->ctx, 0, &guards) == SV_OK, job->in.cursor);
    open_group(job, "result", BRACKETED_LIST);
    for (size_t i = 0; i < guards.count; i++)
        put_guard_and_origin(job, NULL, guards.items[i]);
    close_group(job);
}

void run_hint(Job *job) {
    int64_t hint = 0;
    need_of_rest(job, sv_size_hint(job->ctx, read_rest(job), SV_NONE, &hint) == SV_OK);
    put_string(job, "result", format_string(job->in.ctx, "%lld", (long long)hint));
}

static sv_binding read_binding(Job *job) {
    sv_binding binding = {read_symbol(job), 0};
    scan_expect(&job->in, "=", "`=`; write `recheck NAME = VALUE, ...`");
    const char *value_at = job->in.cursor;
    if (!sv_int_value(read_integer(job), &binding.value))
        refuse(job, value_at, "the value does not fit in 64 bits");
    return binding;
}

void run_recheck(Job *job) {
    VEC(sv_binding) bindings = {0};
    do
        VEC_PUSH(job->in.ctx, bindings, read_binding(job));
    while (accept(job, ","));
    expect_end(job, "recheck NAME = VALUE, ...");
    const sv_guard_info *failed = NULL;
    need(job, sv_check_guards(job->ctx, bindings.items, bindings.count, &failed) == SV_OK, job->in.cursor);
    put_truth(job, !failed);
    if (failed) {
        say(job, ": ");
        put_guard_and_origin(job, "failed", failed);
    }
}

void run_freeze(Job *job) {
    expect_end(job, "freeze");
    need(job, sv_freeze_guards(job->ctx, true) == SV_OK, job->in.cursor);
}
