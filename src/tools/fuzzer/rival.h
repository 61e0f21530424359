/* Another simplifier, as a shell command that reads a problem file and writes our JSON lines. */
#ifndef SV_TOOLS_FUZZER_RIVAL_H
#define SV_TOOLS_FUZZER_RIVAL_H

#include "tools/fuzzer/problem.h"

/* The texts are NULL where the key is absent or null. */
typedef struct {
    bool is_given; /* there was a line for the query, and it was no error */
    char *result, *lo, *hi;
} Reply;

/* Writes problem number `index` to `out`, and returns the number of lines written; the query is the last. */
typedef size_t ProblemWriter(void *data, size_t index, FILE *out);

/* Runs the command once on `count` problems, and fills a reply for each. The file goes where the command has
 * `{}`, or else to its standard input. False, with errno set, if it could not be run. */
bool rival_ask(const char *command, ProblemWriter *write, void *data, size_t count, Reply *replies);
void reply_free(Reply *reply);

#endif
