/* The options --lang, --from and --width. */
#ifndef SV_TOOLS_CLI_LANGUAGE_H
#define SV_TOOLS_CLI_LANGUAGE_H

#include "cli.h"
#include "sizevars.h"

/* Reads `python`, `c`, `cpp` or `triton`. Complains of any other name, and returns EXIT_BAD_CALL. */
ExitStatus read_language(const char *name, sv_language *language);
/* The same for `32`, `64` or `unbounded`. */
ExitStatus read_width(const char *name, sv_index_width *width);

#endif
