/* Asks the library a problem's query, and holds the answer against the oracle. */
#ifndef SV_TOOLS_FUZZER_VERIFY_H
#define SV_TOOLS_FUZZER_VERIFY_H

#include "tools/fuzzer/oracle.h"
#include "tools/fuzzer/rival.h"

enum { MAX_POINTS = 32 };

typedef enum {
    FAULT_NONE,
    FAULT_REFUSED,
    FAULT_WRONG,
    FAULT_UNDEFINED,
    FAULT_UNSAFE,
    FAULT_DIVIDES_MORE,
    FAULT_COSTLIER,
    FAULT_WIDER,
    FAULT_UNSTABLE,
    FAULT_MISPRINTED,
    FAULT_BAD_GUARD,
    FAULT_UNREADABLE,
} Fault;

typedef struct {
    Fault fault;
    const char *answer; /* what the library said, or NULL; lives as long as the problem's expressions */
    const Point *point; /* where it is wrong, or NULL; lives until the verifier's next use */
    bool was_tested;    /* the answer claimed something, and met a point where the query is defined */
} Finding;

typedef struct {
    Oracle oracle;
    Point points[MAX_POINTS]; /* those at which the query is defined */
    mpz_t expected[MAX_POINTS], actual;
    int point_count, undefined_count;
    Point scratch;
    const char *rival; /* if not NULL, the command that is asked instead of the library */
} Verifier;

void verifier_init(Verifier *verifier);
void verifier_clear(Verifier *verifier);

/* The problem's context must hold no declaration or fact, and is left so. */
Finding verify_problem(Verifier *verifier, const Problem *problem);
/* Checks that `answer`, whoever gave it, equals the query and is defined wherever the query is. */
Finding verify_answer(Verifier *verifier, const Problem *problem, sv_expr *answer);
/* Checks a rival's reply. It may be costly, unknown or missing, but not wrong. */
Finding verify_reply(Verifier *verifier, const Problem *problem, const Reply *reply);

/* What it means that the library has refused the query. */
Finding query_refusal(Verifier *verifier, const Problem *problem);

/* How `answer` fails to have the query's value at one of the points. One too large to compute passes. */
Fault fault_at(Verifier *verifier, int index, sv_expr *answer);

/* verify_claims.c: steps of verify_problem(), with the problem loaded and its points drawn. */
Finding verify_check(Verifier *verifier, const Problem *problem);
Finding verify_range(Verifier *verifier, const Problem *problem);

/* Puts the counterexample in `scratch`, and the oracle on its cells, while `refutes` judges it. */
Finding verify_refutation(Verifier *verifier, const sv_finding *finding,
                          bool (*refutes)(Verifier *, const sv_finding *));

/* verify_layouts.c: loads the problem, and checks its claim on a layout. */
Finding verify_layout(Verifier *verifier, const Problem *problem);

/* verify_plans.c: as in verify_claims.c. */
Finding verify_under_guards(Verifier *verifier, const Problem *problem, sv_expr *answer);
Finding verify_nest(Verifier *verifier, const Problem *problem, const sv_nest *nest);

/* verify_hosts.c */
/* Whether a host that computes every operand can compute the query there, but not the answer. */
bool is_unsafe_at(Verifier *verifier, const Point *point, sv_expr *answer);
/* `code` is `answer` as printed code has it. */
bool divides_more_than_counted(sv_context *ctx, sv_expr *answer, sv_expr *code);

/* verify_width.c */
bool is_too_wide_at(Verifier *verifier, const Point *point, sv_expr *answer);

/* Writes the problem, with the finding in comments under it. */
void finding_write(const Finding *finding, const Problem *problem, FILE *out);

#endif
