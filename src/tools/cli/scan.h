/* Finds where words, names and brackets end. What lies between is the library's to read. */
#ifndef SV_TOOLS_CLI_SCAN_H
#define SV_TOOLS_CLI_SCAN_H

#include <stddef.h>

/* The number of letters, digits and underscores at the start of `text`. */
size_t word_length(const char *text);
/* The same with the subscripts, attributes and calls of a name such as L['x'].size()[0]. */
size_t name_length(const char *text);
/* The first character of `text` that is no space or tab. */
char *skip_blanks(char *text);
/* How far a scan moves on from `text`: one byte, or from a `[` or `=` past the quoted key or default after
 * it. */
size_t step_length(const char *text);
/* How many brackets are open after `character`, if `open` were before it. */
size_t brackets_open_after(char character, size_t open);

#endif
