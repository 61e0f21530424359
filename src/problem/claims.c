/* The statements that make a claim, which is proved, refuted or left open. */
#include "problem/statements.h"

static void put_parts(Job *job, const char *key, sv_definitions parts) {
    if (parts.count == 0)
        return;
    say(job, " where ");
    put_definitions(job, key, parts, AS_PROBLEM_TEXT);
}

static void put_refutation(Job *job, const sv_finding *finding) {
    put_definitions(job, labelled(job, "at"), finding->at, AS_PROBLEM_TEXT);
    put_parts(job, "parts", finding->parts);
    if (finding->other.count) {
        say(job, " and ");
        put_definitions(job, "other", finding->other, AS_PROBLEM_TEXT);
        put_parts(job, "other_parts", finding->other_parts);
    }
    if (!finding->is_undefined && finding->place.count == 0)
        return;
    say(job, ": ");
    put_string(job, "fault",
               finding->is_undefined  ? "undefined"
               : finding->other.count ? "collision"
               : finding->is_missed   ? "hole"
                                      : "outside");
    if (!finding->is_undefined)
        put_unless_empty(job, " at ", "place", finding->place, AS_PROBLEM_TEXT);
    if (finding->mask)
        put_expr(job, labelled(job, "in"), sv_with_names(job->ctx, finding->mask, finding->mask),
                 AS_PROBLEM_TEXT);
}

static void put_finding(Job *job, const sv_finding *finding) {
    static const char *const words[] = {[SV_UNKNOWN] = "not refuted",
                                        [SV_PROVED] = "proved",
                                        [SV_REFUTED] = "refuted",
                                        [SV_PROVED_IF] = "proved if"};
    need_of_rest(job, finding);
    put_string(job, "result", words[finding->verdict]);
    if (finding->verdict == SV_REFUTED)
        put_refutation(job, finding);
    if (finding->verdict == SV_PROVED_IF)
        put_unless_empty(job, " ", "needs", finding->needs, AS_PROBLEM_TEXT);
    if (finding->verdict == SV_UNKNOWN) {
        say(job, " in ");
        put_literal(job, "points", digits_of(job->in.ctx, finding->points));
        say(job, " points");
    }
    uint32_t length = job->plain.count;
    if (finding->picture)
        put_string(job, "picture", finding->picture);
    job->plain.count = length;
    for (size_t i = 0; i < finding->lemmas.count; i++)
        claim_lemma(job, finding->lemmas.items[i], finding->verdict == SV_UNKNOWN);
}

static void check_condition(Job *job, sv_expr *condition) {
    const sv_finding *finding = sv_check(job->ctx, condition, &job->options->checks);
    put_finding(job, finding);
    if (finding->verdict == SV_PROVED || finding->verdict == SV_PROVED_IF) {
        explain_if_asked(job, condition, sv_bool(job->ctx, true));
        claim(job, condition, sv_bool(job->ctx, true));
    } else if (finding->verdict == SV_UNKNOWN) {
        leave_open(job, condition);
    }
}

void run_check(Job *job) {
    check_condition(job, read_rest(job));
}

void run_inside(Job *job) {
    static const char form[] = "inside TENSOR[INDEX, ...]";
    const char *start = job->in.cursor;
    const sv_tensor *tensor = sv_find_tensor(job->ctx, read_word(job));
    need(job, tensor, start);
    sv_list index = read_list(job, form);
    expect_end(job, form);
    sv_expr *condition = sv_is_inside(job->ctx, tensor, index);
    need(job, condition, start);
    check_condition(job, condition);
}

void run_injective(Job *job) {
    put_finding(job, sv_check_injective(job->ctx, read_rest_as_list(job), &job->options->checks));
}

void run_exclusive(Job *job) {
    static const char form[] = "exclusive EXPR: OWNER, ...";
    sv_list place = read_until(job, ":");
    if (place.count != 1)
        refuse(job, job->in.cursor, "expected `%s`", form);
    expect(job, ":", form);
    put_finding(job,
                sv_check_exclusive(job->ctx, place.items[0], read_rest_as_list(job), &job->options->checks));
}

void run_covers(Job *job) {
    sv_expr *claim = read_rest(job);
    if (sv_kind_of(claim) != SV_LT)
        refuse(job, job->in.cursor, "expected `covers EXPR < EXTENT`");
    put_finding(job,
                sv_check_covers(job->ctx, sv_operand(claim, 0), sv_operand(claim, 1), &job->options->checks));
}
