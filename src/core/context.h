/* The context: the arena, the error exit, and a place where each part of the library keeps its own state. */
#ifndef SV_CORE_CONTEXT_H
#define SV_CORE_CONTEXT_H

#include <setjmp.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/private_names.h"
#include "sizevars.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Keeps a function's locals out of the frames that every level of nesting pays for. */
#define OWN_FRAME __attribute__((noinline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef sv_context Context;
typedef sv_expr Expr;

/* Names one state of the facts, or one traversal. Never reused, so a stale cache entry never matches. */
typedef uint64_t Stamp;

/* A growable array in the arena. */
#define VEC(Item)                                                                                            \
    struct {                                                                                                 \
        Item *items; /* NOLINT(bugprone-macro-parentheses): a type */                                        \
        uint32_t count, capacity;                                                                            \
    }

/* The head of everything that a Table holds. */
typedef struct Entry {
    struct Entry *next;
    uint64_t hash;
} Entry;

typedef struct {
    Entry **buckets;
    uint32_t mask, count;
} Table;

typedef VEC(char) Text;
typedef VEC(Expr *) Exprs;

/* A part of the library that has state. Its address is the key. */
typedef struct {
    size_t size;
    /* If not NULL, copies what outlives every scope into the state of a context that is being rebuilt. */
    void (*carry_over)(void *fresh, const void *old);
} Part;

typedef struct PartState {
    const Part *part;
    struct PartState *next;
    uint64_t bytes[];
} PartState;

/* What a reset discards: it all lives in the arena. */
typedef struct {
    Table numbers, names, exprs;
    Exprs operands; /* a scratch stack: a function pushes above the current count and restores it */
    Stamp binding, import;
    PartState *parts;
} State;

struct sv_context {
    char *arena_next, *arena_end;
    struct Chunk *chunks;
    size_t bytes_held;
    sv_options options;
    sv_language source_language;
    sv_index_width width, lasting_width; /* the statement `width` sets only the first, until a reset */

    int64_t fuel;
    bool has_spent_a_share;      /* of the fuel, so that a cached result may be weak though some is left */
    bool is_held_back;           /* more fuel or memory might have given a better answer */
    _Atomic unsigned char halts; /* the reasons for which all optional work stops */
    Context *owner;              /* if this is the trial of another context */
    uint64_t work_done;
    Stamp last_stamp;
    State state;

    jmp_buf *boundary;
    jmp_buf *limit_boundary; /* while set, a failure at one of the limits goes here, and is not recorded */
    sv_error error;
    /* Whether a NULL argument may come from the call that `error` is about: in the next call, and in this
     * one. */
    bool has_open_chain, is_in_chain;
    char message[1024];

    size_t tail_size;
    uint64_t tail[]; /* the state of one more part, zeroed like `state` */
};

/* Leaves through the entry point's error boundary. Never call it with memory held outside the arena. */
_Noreturn void fail(Context *ctx, sv_status status, const char *format, ...) PRINTF_LIKE(3);
/* The same, blaming one subexpression. */
_Noreturn void fail_on(Context *ctx, Expr *culprit, sv_status status, const char *format, ...) PRINTF_LIKE(4);
/* The same, blaming a byte offset in the text being parsed. */
_Noreturn void fail_at(Context *ctx, size_t offset, sv_status status, const char *format, ...) PRINTF_LIKE(4);

/* The same, with the error that is already recorded. */
_Noreturn void fail_again(Context *ctx);

/* NULL when out of memory. */
Context *context_create(const sv_options *options, size_t tail_size);
void context_destroy(Context *ctx);
/* Forgets the whole State, and keeps a little memory for the next problem. */
void context_clear(Context *ctx);

/* Sets the arena and the state aside in `old`, and leaves the context empty. */
void context_set_aside(Context *ctx, Context *old);
/* Frees what was set aside, or with `keeps_old` goes back to it and frees the rest. */
void context_settle(Context *ctx, Context *old, bool keeps_old);

/* Zero at first. */
void *state_of(Context *ctx, const Part *part);
/* NULL if state_of() has not been called. */
const void *state_if_any(const Context *ctx, const Part *part);
void carry_over_parts(Context *ctx, const State *old);

void *arena_grow(Context *ctx, size_t size);
void *arena_zeroed(Context *ctx, size_t size);
char *arena_string(Context *ctx, const char *start, size_t length);

static inline void *arena_alloc(Context *ctx, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size >= (uintptr_t)ctx->arena_end - (uintptr_t)ctx->arena_next)
        return arena_grow(ctx, size);
    void *memory = ctx->arena_next;
    ctx->arena_next += size;
    return memory;
}

#define NEW(ctx, Type) ((Type *)arena_zeroed(ctx, sizeof(Type)))
#define NEW_ARRAY(ctx, Type, count) ((Type *)arena_zeroed(ctx, sizeof(Type) * (size_t)(count)))

void *vec_grow(Context *ctx, void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define VEC_RESERVE(ctx, vec, extra)                                                                         \
    do {                                                                                                     \
        size_t needed_ = (size_t)(vec).count + (extra);                                                      \
        if (needed_ >= (vec).capacity)                                                                       \
            (vec).items = vec_grow(ctx, (vec).items, &(vec).capacity, needed_, sizeof(*(vec).items));        \
    } while (0)

/* The item is computed first, so its computation may use the same stack. */
#define VEC_PUSH(ctx, vec, ...)                                                                              \
    do {                                                                                                     \
        __typeof__(*(vec).items) item_ = __VA_ARGS__;                                                        \
        VEC_RESERVE(ctx, vec, 1);                                                                            \
        (vec).items[(vec).count++] = item_;                                                                  \
    } while (0)

static inline Stamp fresh_stamp(Context *ctx) {
    return ++ctx->last_stamp;
}

enum { HALT_CANCELLED = 1, HALT_LOW_MEMORY = 2 };

static inline bool is_halted(const Context *ctx) {
    return atomic_load_explicit(&ctx->halts, memory_order_relaxed) || (ctx->owner && is_halted(ctx->owner));
}

/* Optional work (rules, proofs, searches) stops when the query's fuel is spent. */
static inline bool has_fuel(const Context *ctx) {
    return ctx->fuel > 0 && !is_halted(ctx);
}

/* Work that cannot stop halfway goes on without fuel. Where it is optional, it fails once it is far in debt.
 */
static inline void spend_fuel(Context *ctx, int64_t amount) {
    enum { LARGEST_DEBT = 200000 };
    ctx->fuel -= amount;
    if (ctx->fuel < -LARGEST_DEBT && ctx->limit_boundary)
        fail(ctx, SV_ERROR_LIMIT, "out of fuel");
}

/* Leaves at most `most` of the fuel for some optional work, and returns the rest, for return_fuel(). Fuel
 * rises nowhere else during a query. */
static inline int64_t grant_fuel(Context *ctx, int64_t most) {
    int64_t spared = ctx->fuel > most ? ctx->fuel - most : 0;
    ctx->fuel -= spared;
    return spared;
}

/* Returns whether the grant was used up. */
static inline bool return_fuel(Context *ctx, int64_t spared) {
    bool is_spent = !has_fuel(ctx);
    ctx->has_spent_a_share |= is_spent;
    ctx->fuel = spared + (ctx->fuel > 0 ? ctx->fuel : 0);
    return is_spent;
}

#endif
