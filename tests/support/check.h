/* Assertions that read like a line of a textbook:
 *
 *     simplifies("var i < 128", "i % 32 + 32*(i // 32 % 4)", "i");
 *
 * A setup is statements with `;` between them, and may be empty.
 */
#ifndef SIZEVARS_TESTS_CHECK_H
#define SIZEVARS_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sizevars.h"

/* The line of a test that a failure is blamed on. */
typedef struct {
    const char *file;
    int line;
} Caller;

#define HERE ((Caller){__FILE__, __LINE__})

/* A new context with the setup's declarations and facts. The caller destroys it. */
#define context_with(setup) context_at(HERE, setup)
/* The answer prints as `expected`, costs no more than `input`, and simplifies to itself. */
#define simplifies(setup, input, expected) check_simplify(HERE, setup, input, expected)
#define proves(setup, condition) check_verdict(HERE, setup, condition, SV_PROVED)
#define refutes(setup, condition) check_verdict(HERE, setup, condition, SV_REFUTED)
#define leaves_unknown(setup, condition) check_verdict(HERE, setup, condition, SV_UNKNOWN)
/* `expected` is a range such as "0..191", "2.." or "..". */
#define has_bounds(setup, input, expected) check_bounds(HERE, setup, input, expected)

/* The number in an environment variable, or `fallback`. */
uint64_t setting(const char *name, uint64_t fallback);

/* Whether the rule has fired in a simplifies() of this program. */
bool has_fired(const char *rule);

sv_context *context_at(Caller caller, const char *setup);
void check_simplify(Caller caller, const char *setup, const char *input, const char *expected);
void check_verdict(Caller caller, const char *setup, const char *condition, sv_verdict expected);
void check_bounds(Caller caller, const char *setup, const char *input, const char *expected);

#endif
