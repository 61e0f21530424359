/* Writes answers to standard output, one a line, plain or as JSON. */
#ifndef SV_CLI_ANSWER_H
#define SV_CLI_ANSWER_H

#include "reader.h"

typedef struct {
    bool is_json;
    bool names_files; /* JSON objects have a "file" key */
} Output;

/* A query computes its whole answer first, then calls begin, any number of the next three, and end.
 * A plain answer is the values and the punctuation; a JSON answer is the keys and the values. */
void answer_begin(const Output *output, const Statement *statement, const char *operation);
void answer_string(const Output *output, const char *key, const char *value);
/* NULL is `null` in JSON, and nothing in plain output. */
void answer_integer(const Output *output, const char *key, const char *digits);
void answer_punctuation(const Output *output, const char *punctuation);
void answer_end(const Output *output);

/* The whole answer to a failed statement. Plain output has none. */
void answer_error(const Output *output, const Statement *statement, const char *message);

#endif
