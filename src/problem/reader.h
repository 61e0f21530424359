/* Splits problem text into statements: one a line, and more lines while a bracket is open. */
#ifndef SV_PROBLEM_READER_H
#define SV_PROBLEM_READER_H

#include "core/context.h"

typedef struct {
    size_t line;      /* where it starts, from 1 */
    const char *text; /* its whole lines, with "\n" between them; valid until the next statement is read */
    size_t length;
    const char *defect; /* why the bytes are not text, or NULL; it blames the offset strlen(text) */
} Statement;

/* Set the first four fields, and zero the rest. */
typedef struct {
    Context *memory;
    const sv_run_options *options;
    const char *unread, *unread_end;

    char *buffer; /* for `options->read` */
    bool is_exhausted, has_started;
    const char *defect; /* of the latest line */
    Text pending;       /* whole lines, each ending in "\n"; those before `next` are done with */
    size_t next, lines_done;
    unsigned failed_searches; /* for a closing bracket, in this case */
} Reader;

/* False at the end of the text. Reads ahead only while a bracket is open. For a service, every line is a
 * statement, even a blank one or one with a bracket open. */
bool read_statement(Reader *reader, Statement *statement);

/* What follows the word `case` at the start of `line`, or NULL. */
const char *case_label(const char *line);

#endif
