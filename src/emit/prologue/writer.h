/* Writes a plan as code: its expressions, its statements, and a function around them. */
#ifndef SV_EMIT_PROLOGUE_WRITER_H
#define SV_EMIT_PROLOGUE_WRITER_H

#include "emit/prologue/plan.h"
#include "emit/steps.h"

typedef struct {
    Context *ctx;
    Plan *plan;
    sv_language language;
    const char *indent;
    bool is_for_host; /* the code that follows is not ours, and may leave a result unused */
    Text text;
    Helpers helpers;
    bool can_fail;
    uint32_t temporaries, outputs;
} Writer;

typedef struct {
    const char *text;
    bool may_overflow; /* and then it sets `sv_overflow` */
} Spelled;

/* expressions.c */
const char *spell_symbol(Writer *writer, const Expr *symbol);
/* Writes the temporaries that it needs. */
Spelled spell_value(Writer *writer, Expr *expr);
/* A condition that holds if `condition` does not, or overflows. */
Spelled spell_failure(Writer *writer, Expr *condition);

/* refusal.c */
typedef struct {
    const char *problem, *origin;
    Expr *subject;     /* a condition that was expected, or a value that was computed */
    bool may_overflow; /* the problem may be that instead */
} Refusal;

/* What that needs at file scope in C. */
extern const char c_refusal[];
/* The statement that raises, throws or returns the message. */
const char *spell_refusal(Writer *writer, Refusal refusal);

/* statements.c */
void write_line(Writer *writer, const char *line);
/* `type` ends in its separator. */
void write_variable(Writer *writer, const char *type, const char *name, const char *value);
/* `(a, )` in Python, and `{a}` elsewhere. */
const char *spell_tuple(const Writer *writer, const char *const *items, size_t count);
/* Appends every step to `writer->text`. The shapes are named sv_output0, sv_output1, ... */
void write_statements(Writer *writer);

/* function.c */
extern const char cpp_prologue_top[];
/* The whole file, or with `name` NULL the statements alone. */
const char *write_prologue(Context *ctx, Plan *plan, sv_language language, const char *name);

#endif
