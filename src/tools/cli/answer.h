/* Writes answers to standard output, one a line, plain or as JSON. */
#ifndef SV_TOOLS_CLI_ANSWER_H
#define SV_TOOLS_CLI_ANSWER_H

#include "reader.h"
#include "sizevars.h"

enum { DEFAULT_DRAWS = 10000 };

/* How claims are tested at sample points, and the tally. */
typedef struct {
    uint64_t seed, draws, claims, unsampled, findings;
} Sampling;

struct Job;

typedef struct {
    /* If not NULL, is shown what each answer claims; see job_claim(). */
    bool (*audit)(struct Job *job, sv_expr *query, sv_expr *answer);
    Sampling *sampling; /* may be NULL */
    bool is_silent,
        shows_checks; /* no answer is written, except perhaps those of `check`, with their place */
    bool explains;
    bool is_json;
    bool names_files;  /* JSON objects have a "file" key */
    bool has_language; /* expressions are printed in `language`, and not in our own syntax */
    sv_language language;
    sv_context *ctx;
    size_t guard_mark; /* an answer lists the guards recorded since */
    bool *starts_list; /* the next element is the first of its list */
} Output;

/* An expression or a name in the language of the output; NULL on failure. The second is for code that runs
 * where the facts may not hold. */
typedef const char *Speller(const Output *output, sv_expr *expr);
const char *spell_expr(const Output *output, sv_expr *expr);
const char *spell_without_facts(const Output *output, sv_expr *expr);
const char *spell_name(const Output *output, const sv_expr *symbol);
/* A guard must never go unreported, so one that is NULL or cannot be printed becomes one that never holds. */
const char *spell_guard(const Output *output, const sv_guard_info *guard);

/* A query computes its whole answer first, then calls begin, any number of those between, and end.
 * A plain answer is the values and the punctuation; a JSON answer is the keys and the values. */
void answer_begin(const Output *output, const Statement *statement, const char *operation);
void answer_string(const Output *output, const char *key, const char *value);
/* NULL is `null` in JSON, and nothing in plain output. */
void answer_integer(const Output *output, const char *key, const char *digits);
/* A plain list is in square brackets. Inside a list the key is NULL; so is a string that is `null` in JSON.
 */
void answer_list(const Output *output, const char *key, const char *const *items, size_t count);
void answer_list_open(const Output *output, const char *key);
void answer_list_close(const Output *output);
/* An element of a JSON list, with its first member. In plain output, just the value. */
void answer_object_open(const Output *output, const char *key, const char *value);
void answer_object_close(const Output *output);
void answer_punctuation(const Output *output, const char *punctuation);
void answer_end(const Output *output);

/* The whole answer to a failed statement. Plain output has none. */
void answer_error(const Output *output, const Statement *statement, const char *message);

/* Writes decimal digits with no terminator, and returns their end. */
char *write_count(char *start, size_t count);

#endif
