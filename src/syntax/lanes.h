/* The names of a Triton kernel's own variables: program_id(0), num_programs(0), arange(0, B), and a vector
 * that lies along another axis, such as x[:, None]. Each is one symbol.
 *
 * Broadcasting aligns the last axes, so x[None, :] is x, and only the `None`s after the `:` tell vectors
 * apart. The tidy spelling has no `tl.`: with it, an answer would look like Triton, where `//` has another
 * meaning. */
#ifndef SV_SYNTAX_LANES_H
#define SV_SYNTAX_LANES_H

#include <stdbool.h>
#include <stddef.h>

#include "core/private_names.h"

enum { LONGEST_LANE_WORD = 100, MOST_LATER_AXES = 8 };

/* A subscript such as [None, :, None]. */
typedef struct {
    size_t length;       /* 0 if there is none here */
    const char *mistake; /* or NULL */
    size_t later_axes;
} Axes;

typedef struct {
    size_t length;        /* 0 if there is no such name here */
    const char *mistake;  /* or NULL */
    const char *function; /* without `tl.`; NULL for a word with a subscript */
    const char *word;     /* that word, the axis of the grid, or the end of the arange */
    size_t word_length, later_axes;
} Lane;

typedef struct {
    char text[2 * LONGEST_LANE_WORD];
} LaneName;

Axes axes_at(const char *bracket);
Lane lane_at(const char *start);
bool lane_is_scalar(const Lane *lane);
/* The tidy spelling of a lane that has no mistake. */
LaneName lane_name(const Lane *lane);

#endif
