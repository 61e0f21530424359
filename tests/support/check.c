#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXT = 4096 };

typedef struct {
    Caller caller;
    sv_context *ctx;
} Check;

/* Destroys the context first, so that LeakSanitizer does not bury the message. */
__attribute__((format(printf, 2, 3))) _Noreturn static void fail_check(Check check, const char *format, ...) {
    char message[MAX_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sv_destroy(check.ctx);
    _assert_true(0, message, check.caller.file, check.caller.line);
    abort();
}

static void require(Check check, bool succeeded, const char *text) {
    if (!succeeded)
        fail_check(check, "`%s` failed: %s", text, sv_last_error(check.ctx)->message);
}

static sv_expr *parsed(Check check, const char *text) {
    sv_expr *expr = sv_parse(check.ctx, text);
    require(check, expr, text);
    return expr;
}

sv_context *context_at(Caller caller, const char *setup) {
    Check check = {caller, sv_create(NULL)};
    require(check, sv_run(check.ctx, setup, &(sv_run_options){.semicolons = true}) == SV_OK, setup);
    return check.ctx;
}

static const char *printed(Check check, sv_expr *expr, const char *input) {
    const char *text = sv_print(check.ctx, expr);
    require(check, text, input);
    return text;
}

static sv_cost cost_of(Check check, sv_expr *expr) {
    sv_cost cost = {0};
    require(check, sv_cost_of(check.ctx, &expr, 1, &cost) == SV_OK, "sv_cost_of");
    return cost;
}

enum { MAX_RULES = 256 };
static const char *fired[MAX_RULES];

bool has_fired(const char *rule) {
    for (int i = 0; i < MAX_RULES && fired[i]; i++)
        if (strcmp(fired[i], rule) == 0)
            return true;
    return false;
}

static void note_rules(Check check, sv_expr *question, sv_expr *answer) {
    sv_explanation explanation;
    require(check, sv_explain(check.ctx, question, answer, &explanation) == SV_OK, "sv_explain");
    for (size_t k = 0; k < explanation.step_count; k++) {
        int slot = 0;
        while (slot + 1 < MAX_RULES && fired[slot] && strcmp(fired[slot], explanation.steps[k].rule) != 0)
            slot++;
        fired[slot] = explanation.steps[k].rule;
    }
}

void check_simplify(Caller caller, const char *setup, const char *input, const char *expected) {
    Check check = {caller, context_at(caller, setup)};
    sv_expr *question = parsed(check, input);
    sv_expr *answer = sv_simplify(check.ctx, question);
    const char *text = printed(check, answer, input);
    if (strcmp(text, expected) != 0)
        fail_check(check, "`%s` simplifies to `%s`, not `%s`", input, text, expected);
    sv_cost before = cost_of(check, question), after = cost_of(check, answer);
    if (after.hard > before.hard || (after.hard == before.hard && after.operations > before.operations))
        fail_check(check, "`%s` costs more than `%s`", text, input);

    note_rules(check, question, answer);

    /* A new context remembers no answer, so it does the work again. */
    Check second = {caller, context_at(caller, setup)};
    sv_destroy(check.ctx);
    const char *again = printed(second, sv_simplify(second.ctx, parsed(second, expected)), expected);
    if (strcmp(again, expected) != 0)
        fail_check(second, "the answer `%s` simplifies further, to `%s`", expected, again);
    sv_destroy(second.ctx);
}

void check_verdict(Caller caller, const char *setup, const char *condition, sv_verdict expected) {
    static const char *const words[] = {
        [SV_UNKNOWN] = "unknown", [SV_PROVED] = "true", [SV_REFUTED] = "false"};
    Check check = {caller, context_at(caller, setup)};
    sv_verdict verdict = SV_UNKNOWN;
    require(check, sv_prove(check.ctx, parsed(check, condition), &verdict) == SV_OK, condition);
    if (verdict != expected)
        fail_check(check, "`%s` is %s, not %s", condition, words[verdict], words[expected]);
    sv_destroy(check.ctx);
}

void check_bounds(Caller caller, const char *setup, const char *input, const char *expected) {
    Check check = {caller, context_at(caller, setup)};
    sv_expr *lo = NULL, *hi = NULL;
    require(check, sv_bounds(check.ctx, parsed(check, input), &lo, &hi) == SV_OK, input);
    char range[MAX_TEXT];
    snprintf(range, sizeof range, "%s..%s", lo ? printed(check, lo, input) : "",
             hi ? printed(check, hi, input) : "");
    if (strcmp(range, expected) != 0)
        fail_check(check, "`%s` has bounds %s, not %s", input, range, expected);
    sv_destroy(check.ctx);
}

uint64_t setting(const char *name, uint64_t fallback) {
    const char *text = getenv(name);
    return text && *text ? strtoull(text, NULL, 10) : fallback;
}
