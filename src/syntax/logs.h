/* Lines of PyTorch's logs that state a guard: those of TORCH_LOGS=guards and TORCH_LOGS=dynamic. */
#ifndef SV_SYNTAX_LOGS_H
#define SV_SYNTAX_LOGS_H

#include "core/context.h"

/* It follows the condition, and the rest of its line is a remark that may hold any of the user's code. */
#define GUARD_ADDED "[guard added]"

/* A copy of `text` with spaces in place of all that the log puts around the condition, so that offsets stay.
 * NULL if it is no line of a log. Fails on a line that has no guard on integers. */
const char *guard_in_log_line(Context *ctx, const char *text);

#endif
