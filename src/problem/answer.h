/* Builds a statement's answer twice over: as fields, and as plain text. The fields have keys, and the plain
 * text has what say() puts between the values. Inside a list, a key is NULL. */
#ifndef SV_PROBLEM_ANSWER_H
#define SV_PROBLEM_ANSWER_H

#include "problem/job.h"

/* Discards any answer so far. */
void start_answer(Job *job);
/* Adds the guards that the statement has recorded, and returns the lines to print. */
const char *finish_answer(Job *job);
const sv_field *fields_of(const Job *job);

void say(Job *job, const char *plain);
/* Says `key` as a word of its own, and returns it. */
const char *labelled(Job *job, const char *key);

/* NULL is `null`, and in plain text "none". */
sv_field *put_string(Job *job, const char *key, const char *text);
/* NULL is `null`, and in plain text nothing. */
sv_field *put_literal(Job *job, const char *key, const char *text);

typedef enum {
    AS_PROBLEM_TEXT, /* in our own syntax, whatever the options */
    IN_KERNEL,       /* as code that runs where the facts hold */
    BEFORE_KERNEL,   /* as code that runs where they may not */
    ON_THE_HOST,     /* the same, where the host of a Triton kernel is Python */
    AS_NAME,
} Place;

const char *spelled(Job *job, sv_expr *expr, Place place);
/* `expr` may be NULL. */
void put_expr(Job *job, const char *key, sv_expr *expr, Place place);
void put_exprs(Job *job, const char *key, sv_list exprs, Place place);
/* The same after `lead`; an empty list has no plain text. */
void put_unless_empty(Job *job, const char *lead, const char *key, sv_list exprs, Place place);
/* A list of "NAME = VALUE". */
void put_definitions(Job *job, const char *key, sv_definitions definitions, Place place);
void put_guard(Job *job, const char *key, const sv_guard_info *guard);

/* How a group looks in plain text. */
typedef enum {
    BRACKETED_LIST, /* [a, b] */
    BARE_LIST,      /* ab */
    HIDDEN_LIST,
    BARE_OBJECT,
} GroupStyle;

void open_group(Job *job, const char *key, GroupStyle style);
void close_group(Job *job);

#endif
