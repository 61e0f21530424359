/* Every step of a problem's loops at one launch, that is, at given sizes and tables. */
#ifndef SV_TOOLS_FUZZER_STEPS_H
#define SV_TOOLS_FUZZER_STEPS_H

#include "tools/fuzzer/oracle.h"

enum { MOST_STEPS = 512 };

typedef struct {
    long values[2]; /* of the query, and of a second value or an owner */
    int position;   /* the same where only `int`s differ */
} Step;

/* The steps that the masks leave, each with every value of the `int`s. They are sorted by their values. */
typedef struct {
    Step items[MOST_STEPS];
    int count;
    bool has_undefined; /* a step at which a mask or a value is undefined, and is not listed */
} Steps;

/* Whether the point's sizes and tables meet their declarations and facts. */
bool is_allowed_launch(Oracle *oracle, const Point *point);
/* Overwrites the point's loop variables and `int`s. False if the steps are too many, or an extent is
 * undefined. */
bool list_steps(Oracle *oracle, Point *point, Steps *steps);

#endif
