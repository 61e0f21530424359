/* The statements that ask about one expression. */
#include "problem/statements.h"

/* As it is declared. */
static const char *table_text(Job *job, sv_expr *symbol) {
    sv_declaration table;
    need_of_rest(job, sv_declaration_of(job->ctx, symbol, &table) == SV_OK);
    const char *least = table.least.is_given ? spelled(job, table.least.value, AS_PROBLEM_TEXT) : "";
    const char *most = table.most.is_given ? spelled(job, table.most.value, AS_PROBLEM_TEXT) : "";
    return format_string(job->in.ctx, "table %s [%s] in %s..%s%s%s", sv_symbol_name(symbol),
                         spelled(job, table.length, AS_PROBLEM_TEXT), least, most,
                         table.is_sorted ? " sorted" : "", table.is_distinct ? " distinct" : "");
}

static void put_facts(Job *job, const char *lead, sv_list facts) {
    uint32_t length = job->plain.count;
    say(job, lead);
    open_group(job, "facts", BRACKETED_LIST);
    for (size_t i = 0; i < facts.count; i++) {
        sv_expr *fact = facts.items[i];
        put_string(job, NULL,
                   sv_is_condition(fact) ? spelled(job, fact, AS_PROBLEM_TEXT) : table_text(job, fact))
            ->expr = fact;
    }
    close_group(job);
    job->plain.count = facts.count ? job->plain.count : length;
}

static void put_step(Job *job, const sv_step *step) {
    open_group(job, NULL, BARE_OBJECT);
    say(job, "\n  # ");
    put_string(job, "rule", step->rule);
    say(job, ": ");
    put_expr(job, "from", step->from, AS_PROBLEM_TEXT);
    say(job, " => ");
    put_expr(job, "to", step->to, AS_PROBLEM_TEXT);
    put_facts(job, ", by ", step->facts);
    close_group(job);
}

void explain_if_asked(Job *job, sv_expr *query, sv_expr *answer) {
    if (!job->options->explains)
        return;
    sv_explanation explanation;
    need_of_rest(job, sv_explain(job->ctx, query, answer, &explanation) == SV_OK);
    open_group(job, "steps", BARE_LIST);
    for (size_t i = 0; i < explanation.step_count; i++)
        put_step(job, &explanation.steps[i]);
    close_group(job);
    put_facts(job, "\n  # in all, by ", explanation.facts);
}

void run_simplify(Job *job) {
    sv_expr *expr = read_rest(job);
    set_origin(job);
    sv_expr *answer = sv_simplify(job->ctx, expr);
    need_of_rest(job, answer);
    sv_expr *shown = job->options->as_code ? answer : sv_with_names(job->ctx, expr, answer);
    need_of_rest(job, shown);
    put_expr(job, "result", shown, IN_KERNEL);
    explain_if_asked(job, expr, answer);
    claim(job, expr, answer);
}

static void put_example(Job *job, const char *lead, const char *key, sv_expr *condition) {
    const sv_finding *example = sv_find_example(job->ctx, condition, &job->options->checks);
    need_of_rest(job, example);
    if (example->verdict != SV_REFUTED)
        return;
    say(job, lead);
    put_definitions(job, key, example->at, AS_PROBLEM_TEXT);
}

void run_prove(Job *job) {
    static const char *const words[] = {
        [SV_UNKNOWN] = "unknown", [SV_PROVED] = "true", [SV_REFUTED] = "false"};
    sv_expr *condition = read_rest(job);
    sv_verdict verdict = SV_UNKNOWN;
    need_of_rest(job, sv_prove(job->ctx, condition, &verdict) == SV_OK);
    put_string(job, "result", words[verdict]);
    sv_expr *answer = verdict == SV_UNKNOWN ? condition : sv_bool(job->ctx, verdict == SV_PROVED);
    explain_if_asked(job, condition, answer);
    if (verdict == SV_UNKNOWN && job->options->explains) {
        put_example(job, "\n  # true at ", "true_at", condition);
        put_example(job, "\n  # false at ", "false_at", sv_not(job->ctx, condition));
    }
    if (verdict == SV_UNKNOWN)
        leave_open(job, condition);
    else
        claim(job, condition, answer);
}

static void claim_bounds(Job *job, sv_expr *expr, sv_expr *lo, sv_expr *hi) {
    sv_context *ctx = job->ctx;
    if (job->options->on_claim && (lo || hi))
        claim(job,
              sv_and(ctx, sv_compare(ctx, lo ? lo : expr, SV_LE, expr),
                     sv_compare(ctx, expr, SV_LE, hi ? hi : expr)),
              sv_bool(ctx, true));
}

static void answer_ends(Job *job, sv_status (*find_ends)(sv_context *, sv_expr *, sv_expr **, sv_expr **)) {
    sv_expr *expr = read_rest(job);
    sv_expr *ends[] = {NULL, NULL};
    need_of_rest(job, find_ends(job->ctx, expr, &ends[0], &ends[1]) == SV_OK);
    for (int side = 0; side < 2; side++) {
        const char *key = side ? "hi" : "lo";
        say(job, side ? ".." : "");
        if (ends[side] && find_ends != sv_bounds)
            put_expr(job, key, ends[side], IN_KERNEL);
        else
            put_literal(job, key, ends[side] ? spelled(job, ends[side], AS_PROBLEM_TEXT) : NULL)->expr =
                ends[side];
    }
    claim_bounds(job, expr, ends[0], ends[1]);
}

void run_bounds(Job *job) {
    answer_ends(job, sv_bounds);
}

void run_range(Job *job) {
    answer_ends(job, sv_bounds_in_sizes);
}

void run_sign(Job *job) {
    static const struct {
        unsigned bit;
        const char *word;
        sv_kind otherwise;
    } signs[] = {
        {SV_NEGATIVE, "negative", SV_GE}, {SV_ZERO, "zero", SV_NE}, {SV_POSITIVE, "positive", SV_LE}};
    sv_context *ctx = job->ctx;
    sv_expr *expr = read_rest(job);
    unsigned possible = 0;
    need_of_rest(job, sv_sign(ctx, expr, &possible) == SV_OK);
    open_group(job, "result", BRACKETED_LIST);
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (possible & signs[i].bit)
            put_string(job, NULL, signs[i].word);
        else
            claim(job, sv_compare(ctx, expr, signs[i].otherwise, sv_int(ctx, 0)), sv_bool(ctx, true));
    }
    close_group(job);
}
