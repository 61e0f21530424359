/* Sources: the paths by which PyTorch's guards name a value, such as L['x'].size()[0]. Each is one symbol,
 * whose name is its tidy spelling: single quotes, no space outside them, and .size()[0] for .size(0). */
#ifndef SV_SYNTAX_SOURCES_H
#define SV_SYNTAX_SOURCES_H

#include "core/expr.h"

/* Those that take no argument. */
#define SOURCE_METHODS "storage_offset numel dim ndimension item"

typedef struct {
    size_t length;       /* 0 if there is no source here; with a mistake, where that is */
    const char *mistake; /* or NULL */
    bool is_tidy;
} Source;

/* The names of lanes.h count as sources too. */
Source source_at(const char *start);
/* The symbol for a source that has no mistake. */
Expr *source_symbol(Context *ctx, const char *start, Source source);

#endif
