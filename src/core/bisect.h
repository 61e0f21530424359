/* The one search for the least value that something takes. */
#ifndef SV_CORE_BISECT_H
#define SV_CORE_BISECT_H

#include "core/num.h"

/* Whether there may be a value of at most `*most`. If it sees a lower one, it may put that there. */
typedef bool (*Probe)(Context *ctx, Num *most, void *data);

/* The greatest lower bound that `probe` shows, from one that is `known`. There is taken to be a value of at
 * most `seen`. Either may be infinite. */
Num least_value(Context *ctx, Num known, Num seen, Probe probe, void *data);

#endif
