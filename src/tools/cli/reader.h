/* Splits a problem file into statements: one a line, and more lines while a bracket is open. */
#ifndef SV_TOOLS_CLI_READER_H
#define SV_TOOLS_CLI_READER_H

#include <stdbool.h>
#include <stdio.h>

#include "scan.h"

typedef struct {
    const char *file;
    size_t line; /* where it starts, from 1 */
    char *text;  /* its whole lines, with "\n" between them; valid until the next statement is read */
    size_t length;
    const char *defect; /* why the bytes are not text, or NULL; it blames the offset strlen(text) */
} Statement;

/* Set `stream` and `file`, and zero the rest. */
typedef struct {
    FILE *stream;
    const char *file;
    int error; /* the errno of a failed read, or 0 */
    bool is_exhausted, is_utf16;

    char *line; /* the latest line, as it was read */
    size_t line_capacity;
    char *pending; /* whole lines, each ending in "\n"; those before `next` are done with */
    size_t next, length, capacity;
    size_t lines_done;
    unsigned failed_searches; /* for a closing bracket, in this case */
} Reader;

/* False at the end of the file, or after an error. Reads ahead only while a bracket is open. */
bool reader_next(Reader *reader, Statement *statement);
/* The same, but an open bracket joins no lines. */
bool reader_next_unjoined(Reader *reader, Statement *statement);
/* The same for a client that waits for an answer to each line: every line is a statement, even a blank one or
 * one with a bracket open, and nothing is read ahead. A reader takes only one of the two calls. */
bool reader_next_line(Reader *reader, Statement *statement);
/* Leaves the stream open. */
void reader_free(Reader *reader);

/* What follows the word `case` at the start of `line`, or NULL. */
char *case_label(char *line);

#endif
