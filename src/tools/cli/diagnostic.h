/* Writes errors in the input to standard error, after the answers that came before them. */
#ifndef SV_TOOLS_CLI_DIAGNOSTIC_H
#define SV_TOOLS_CLI_DIAGNOSTIC_H

#include "reader.h"

/* "file:line:column: message", the line, and a caret under `blamed`, which points into the statement. */
void diagnose(const Statement *statement, const char *blamed, const char *message);
/* "file:line: note: message". */
void diagnose_note(const Statement *statement, const char *message);

#endif
