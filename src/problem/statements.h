/* The kinds of statement. To add one, give it a row here and write its run_KEYWORD(), which starts with the
 * cursor after the keyword. */
#ifndef SV_PROBLEM_STATEMENTS_H
#define SV_PROBLEM_STATEMENTS_H

#include "problem/answer.h"

/* What a statement is to those after it. */
typedef enum {
    QUERY,   /* they do not rely on it */
    PREMISE, /* they do, and it has no answer */
    VIEW,    /* a premise that has an answer */
    STARTS_CASE,
} Role;

/* When its first word is a keyword. An undeclared word is a name, so a new keyword must take the last choice:
 * it then changes the meaning of no stored file. */
typedef enum {
    ALWAYS,
    UNLESS_DECLARED, /* or followed by an operator other than `-` */
    BEFORE_OPERAND,  /* where no expression could go on so */
} Reservation;

// clang-format off
#define EACH_STATEMENT(ROW) \
    ROW(case,        STARTS_CASE, ALWAYS) \
    ROW(size,        PREMISE,     ALWAYS) \
    ROW(var,         PREMISE,     ALWAYS) \
    ROW(int,         PREMISE,     ALWAYS) \
    ROW(assume,      PREMISE,     ALWAYS) \
    ROW(simplify,    QUERY,       ALWAYS) \
    ROW(prove,       QUERY,       ALWAYS) \
    ROW(bounds,      QUERY,       ALWAYS) \
    ROW(guard,       QUERY,       ALWAYS) \
    ROW(loops,       QUERY,       ALWAYS) \
    ROW(strides,     QUERY,       UNLESS_DECLARED) \
    ROW(kernel,      QUERY,       UNLESS_DECLARED) \
    ROW(lanes,       QUERY,       UNLESS_DECLARED) \
    ROW(fits32,      QUERY,       UNLESS_DECLARED) \
    ROW(hint,        QUERY,       UNLESS_DECLARED) \
    ROW(guards,      QUERY,       UNLESS_DECLARED) \
    ROW(recheck,     QUERY,       UNLESS_DECLARED) \
    ROW(assert,      PREMISE,     UNLESS_DECLARED) \
    ROW(freeze,      PREMISE,     UNLESS_DECLARED) \
    ROW(push,        PREMISE,     UNLESS_DECLARED) \
    ROW(pop,         PREMISE,     UNLESS_DECLARED) \
    ROW(check,       QUERY,       UNLESS_DECLARED) \
    ROW(input,       PREMISE,     ALWAYS) \
    ROW(tensor,      VIEW,        ALWAYS) \
    ROW(layout,      QUERY,       ALWAYS) \
    ROW(output,      PREMISE,     ALWAYS) \
    ROW(invert,      QUERY,       UNLESS_DECLARED) \
    ROW(op,          PREMISE,     UNLESS_DECLARED) \
    ROW(enter,       VIEW,        BEFORE_OPERAND) \
    ROW(guard_or,    QUERY,       BEFORE_OPERAND) \
    ROW(maybe_guard, QUERY,       BEFORE_OPERAND) \
    ROW(sign,        QUERY,       BEFORE_OPERAND) \
    ROW(range,       QUERY,       BEFORE_OPERAND) \
    ROW(width,       PREMISE,     BEFORE_OPERAND) \
    ROW(schema,      QUERY,       BEFORE_OPERAND) \
    ROW(let,         PREMISE,     BEFORE_OPERAND) \
    ROW(mask,        PREMISE,     BEFORE_OPERAND) \
    ROW(table,       PREMISE,     BEFORE_OPERAND) \
    ROW(injective,   QUERY,       BEFORE_OPERAND) \
    ROW(exclusive,   QUERY,       BEFORE_OPERAND) \
    ROW(covers,      QUERY,       BEFORE_OPERAND) \
    ROW(inside,      QUERY,       BEFORE_OPERAND) \
    ROW(source,      QUERY,       BEFORE_OPERAND) \
    ROW(split,       QUERY,       BEFORE_OPERAND)
// clang-format on

#define AS_PROTOTYPE(keyword, ...) void run_##keyword(Job *job);
EACH_STATEMENT(AS_PROTOTYPE)

typedef struct {
    const char *keyword;
    void (*run)(Job *job);
    Role role;
    Reservation reservation;
} StatementKind;

/* queries.c */
void explain_if_asked(Job *job, sv_expr *query, sv_expr *answer);

/* Moves the cursor past the keyword, if there is one. */
const StatementKind *read_keyword(Job *job);
/* NULL if there is none. */
const StatementKind *statement_named(const char *keyword);
/* If the statement that has failed may start with a misspelt keyword, says so in the error. */
void suggest_keywords(Job *job, const StatementKind *kind);

/* loops.c */
const sv_access *as_loads(Job *job, sv_list indices);
const char *word_for_lanes(sv_lane_pattern pattern);

/* plan.c */
/* False, with nothing read, if the statement asks for none. */
bool answer_plan(Job *job);

#endif
