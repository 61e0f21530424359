/* Tells a keyword from a name. */
#include "problem/statements.h"

#include <stdio.h>

#define AS_KIND(keyword, role, reservation) {#keyword, run_##keyword, role, reservation},
#define AS_WORD(keyword, ...) " " #keyword

static const StatementKind kinds[] = {EACH_STATEMENT(AS_KIND)};
static const StatementKind bare_expression = {"simplify", run_simplify, QUERY, ALWAYS};

void run_case(Job *job) {
    sv_reset(job->ctx);
}

static void run_blank(Job *job) {
    (void)job;
}

const StatementKind *statement_named(const char *keyword) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].keyword, keyword) == 0)
            return &kinds[i];
    return NULL;
}

static bool is_declared(const Job *job, const char *name) {
    sv_declaration declaration;
    return sv_declaration_of(job->ctx, sv_symbol(job->ctx, name), &declaration) == SV_OK &&
           declaration.origin;
}

/* With the cursor after the word. */
static bool is_keyword(const Job *job, const StatementKind *kind) {
    const char *next = job->in.cursor;
    if (kind->reservation == ALWAYS || (*next == '!' && next[1] != '='))
        return true;
    if (kind->reservation == BEFORE_OPERAND)
        return *next == '(' || *next == '~' ||
               (is_word_character(*next) && !is_one_of(next, word_length(next), "and or if"));
    if (*next && strchr("+*/%<>=!&|^[", *next))
        return false;
    return (!scan_is_at_end(&job->in) && *next != '-') || !is_declared(job, kind->keyword);
}

/* Such as input.size()[0], size['x'] or int(n/2). A case's label may be any text. */
static bool starts_with_operand(const char *text) {
    const char *step = text + word_length(text);
    return (*step == '.' || (*step == '[' && step_length(step) > 1) || starts_with(text, "int(")) &&
           !case_label(text);
}

const StatementKind *read_keyword(Job *job) {
    static const StatementKind blank = {"blank", run_blank, QUERY, ALWAYS};
    static const StatementKind reset = {"reset", run_case, STARTS_CASE, UNLESS_DECLARED};
    const char *start = job->in.cursor;
    if (job->options->keyword)
        return statement_named(job->options->keyword);
    if (scan_is_at_end(&job->in))
        return &blank;
    if (job->options->serves && accept(job, reset.keyword) && scan_is_at_end(&job->in) &&
        is_keyword(job, &reset))
        return &reset;
    job->in.cursor = start;
    size_t length = starts_with_operand(start) ? 0 : word_length(start);
    for (size_t i = 0; i < COUNT_OF(kinds) && length && job->in.cursor == start; i++)
        if (accept(job, kinds[i].keyword) && is_keyword(job, &kinds[i]))
            return &kinds[i];
    job->in.cursor = start;
    return &bare_expression;
}

/* `asume n > 0` fails as an expression at its second word, but the first is the likelier mistake. */
void suggest_keywords(Job *job, const StatementKind *kind) {
    Context *scratch = job->in.ctx;
    const char *word = after_blanks(job->in.text);
    const char *word_end = word + word_length(word);
    const char *blamed = job->in.text + scratch->error.offset;
    size_t length = strlen(scratch->message);
    if (kind == &bare_expression && blamed > word_end && blamed == after_blanks(word_end) &&
        is_word_character(*blamed))
        (void)snprintf(scratch->message + length, sizeof scratch->message - length,
                       " (a statement is an expression, or starts with one of:" EACH_STATEMENT(AS_WORD) ")");
}
