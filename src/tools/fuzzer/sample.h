/* Draws points that a problem's declarations and facts allow. */
#ifndef SV_TOOLS_FUZZER_SAMPLE_H
#define SV_TOOLS_FUZZER_SAMPLE_H

#include "tools/fuzzer/oracle.h"
#include "tools/fuzzer/random.h"

/* Draws the value of symbol `index`, given those before it. False if its loop is empty there, or there is no
 * such table. */
bool sample_symbol(Oracle *oracle, Random *random, Point *point, int index);
/* Draws again each value that is out of its range. False if the point then breaks a fact. */
bool sample_repair(Oracle *oracle, Random *random, Point *point);
/* Whether symbol `index` meets its declaration. */
bool is_allowed_value(Oracle *oracle, const Point *point, int index);
bool satisfies_facts(Oracle *oracle, const Point *point);
/* Whether the first mask that is not true there is undefined, while every other kind of fact holds. */
bool meets_undefined_mask(Oracle *oracle, const Point *point);
/* Whether the point meets every declaration and fact. */
bool is_allowed_point(Oracle *oracle, const Point *point);
/* Draws a point that shares some values with `earlier`. False if it breaks a declaration or fact. */
bool sample_neighbour(Oracle *oracle, Random *random, const Point *earlier, Point *point);
/* Fills up to `capacity` points, the problem's witness first, and returns how many. */
int sample_points(Oracle *oracle, Point *points, int capacity);

#endif
