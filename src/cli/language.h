/* The options --lang and --from. */
#ifndef SV_CLI_LANGUAGE_H
#define SV_CLI_LANGUAGE_H

#include "cli.h"
#include "sizevars.h"

/* Reads `python`, `c`, `cpp` or `triton`. Complains of any other name, and returns EXIT_BAD_CALL. */
ExitStatus read_language(const char *name, sv_language *language);

#endif
