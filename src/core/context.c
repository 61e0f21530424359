#include "core/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With SV_CHECKED_ARENA every object is a block of its own, so that ASan sees its ends and a test can fail
 * it. */
#ifdef SV_CHECKED_ARENA
enum { FIRST_CHUNK_BYTES = 0, LARGEST_CHUNK_BYTES = 0 };
#else
enum { FIRST_CHUNK_BYTES = 1 << 17, LARGEST_CHUNK_BYTES = 1 << 24 };
#endif

/* Centuries of work, whose multiples still fit in a word. */
#define MOST_FUEL (INT64_MAX >> 12)

typedef struct Chunk {
    struct Chunk *older;
    size_t size;
} Chunk;

static void *default_allocate(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void default_release(void *user, void *memory) {
    (void)user;
    free(memory);
}

#define RECORD_ERROR(ctx, format, ...)                                                                       \
    do {                                                                                                     \
        if (status == SV_ERROR_LIMIT && (ctx)->limit_boundary)                                               \
            longjmp(*(ctx)->limit_boundary, 1);                                                              \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        (void)vsnprintf((ctx)->message, sizeof(ctx)->message, format, arguments);                            \
        va_end(arguments);                                                                                   \
        (ctx)->error = (sv_error){.message = (ctx)->message, __VA_ARGS__};                                   \
    } while (0)

void fail_again(Context *ctx) {
    ctx->limit_boundary = NULL;
    longjmp(*ctx->boundary, 1);
}

void fail(Context *ctx, sv_status status, const char *format, ...) {
    RECORD_ERROR(ctx, format, .status = status);
    fail_again(ctx);
}

void fail_on(Context *ctx, Expr *culprit, sv_status status, const char *format, ...) {
    RECORD_ERROR(ctx, format, .status = status, .culprit = culprit);
    fail_again(ctx);
}

void fail_at(Context *ctx, size_t offset, sv_status status, const char *format, ...) {
    RECORD_ERROR(ctx, format, .status = status, .offset = offset);
    fail_again(ctx);
}

Context *context_create(const sv_options *options, size_t tail_size) {
    sv_options chosen = options ? *options : (sv_options){0};
    if (!chosen.allocate || !chosen.release) {
        chosen.allocate = default_allocate;
        chosen.release = default_release;
    }
    if (!chosen.max_bytes)
        chosen.max_bytes = SV_DEFAULT_MAX_BYTES;
    if (chosen.fuel <= 0)
        chosen.fuel = SV_DEFAULT_FUEL;
    if (chosen.fuel > MOST_FUEL)
        chosen.fuel = MOST_FUEL;
    Context *ctx = chosen.allocate(chosen.user, sizeof *ctx + tail_size);
    if (!ctx)
        return NULL;
    memset(ctx, 0, sizeof *ctx + tail_size);
    ctx->tail_size = tail_size;
    ctx->options = chosen;
    ctx->error.message = ctx->message;
    return ctx;
}

static void release_newest_chunk(Context *ctx) {
    Chunk *chunk = ctx->chunks;
    ctx->chunks = chunk->older;
    ctx->bytes_held -= chunk->size;
    ctx->options.release(ctx->options.user, chunk);
}

static void use_chunk(Context *ctx, Chunk *chunk) {
    ctx->arena_next = (char *)(chunk + 1);
    ctx->arena_end = (char *)chunk + chunk->size;
}

void context_destroy(Context *ctx) {
    while (ctx->chunks)
        release_newest_chunk(ctx);
    ctx->options.release(ctx->options.user, ctx);
}

void context_clear(Context *ctx) {
    ctx->halts &= ~HALT_LOW_MEMORY;
    while (ctx->chunks && ctx->chunks->older)
        release_newest_chunk(ctx);
    if (ctx->chunks)
        use_chunk(ctx, ctx->chunks);
    memset(&ctx->state, 0, sizeof ctx->state);
    memset(ctx->tail, 0, ctx->tail_size);
    ctx->width = ctx->lasting_width;
    ctx->has_open_chain = false;
    ctx->message[0] = '\0';
    ctx->error = (sv_error){.message = ctx->message};
}

static void swap_memory(Context *a, Context *b) {
    Context was = *a;
    a->arena_next = b->arena_next;
    a->arena_end = b->arena_end;
    a->chunks = b->chunks;
    a->bytes_held = b->bytes_held;
    a->state = b->state;
    b->arena_next = was.arena_next;
    b->arena_end = was.arena_end;
    b->chunks = was.chunks;
    b->bytes_held = was.bytes_held;
    b->state = was.state;
}

void context_set_aside(Context *ctx, Context *old) {
    *old = (Context){.options = ctx->options};
    swap_memory(ctx, old);
}

void context_settle(Context *ctx, Context *old, bool keeps_old) {
    if (keeps_old)
        swap_memory(ctx, old);
    while (old->chunks)
        release_newest_chunk(old);
}

const void *state_if_any(const Context *ctx, const Part *part) {
    const PartState *state = ctx->state.parts;
    while (state && state->part != part)
        state = state->next;
    return state ? state->bytes : NULL;
}

void *state_of(Context *ctx, const Part *part) {
    if (!state_if_any(ctx, part)) {
        PartState *state = arena_zeroed(ctx, sizeof *state + part->size);
        *state = (PartState){part, ctx->state.parts};
        ctx->state.parts = state;
    }
    return (void *)state_if_any(ctx, part);
}

void carry_over_parts(Context *ctx, const State *old) {
    for (const PartState *state = old->parts; state; state = state->next)
        if (state->part->carry_over)
            state->part->carry_over(state_of(ctx, state->part), state->bytes);
}

void *arena_grow(Context *ctx, size_t size) {
    size_t room = ctx->options.max_bytes - ctx->bytes_held;
    if (size > room || size + sizeof(Chunk) > room)
        fail(ctx, SV_ERROR_MEMORY, "the problem needs more than the limit of %zu bytes",
             ctx->options.max_bytes);
    size_t usual = ctx->bytes_held > FIRST_CHUNK_BYTES ? ctx->bytes_held : FIRST_CHUNK_BYTES;
    usual = usual > LARGEST_CHUNK_BYTES ? LARGEST_CHUNK_BYTES : usual;
    usual = usual > room ? room : usual;
    size_t bytes = size + sizeof(Chunk) > usual ? size + sizeof(Chunk) : usual;
    Chunk *chunk = ctx->options.allocate(ctx->options.user, bytes);
    if (!chunk)
        fail(ctx, SV_ERROR_MEMORY, "out of memory");
    *chunk = (Chunk){ctx->chunks, bytes};
    ctx->chunks = chunk;
    ctx->bytes_held += bytes;
    if (room - bytes < ctx->options.max_bytes / 4)
        ctx->halts |= HALT_LOW_MEMORY; /* the rest is for finishing the answer */
    use_chunk(ctx, chunk);
    ctx->arena_next += size;
    return chunk + 1;
}

void *arena_zeroed(Context *ctx, size_t size) {
    return memset(arena_alloc(ctx, size), 0, size);
}

char *arena_string(Context *ctx, const char *start, size_t length) {
    char *copy = memcpy(arena_alloc(ctx, length + 1), start, length);
    copy[length] = '\0';
    return copy;
}

void *vec_grow(Context *ctx, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    if (needed > UINT32_MAX / 2)
        fail(ctx, SV_ERROR_MEMORY, "the problem has more than 2**31 parts");
    size_t grown = needed < 16 ? 32 : 2 * needed;
    void *moved = arena_alloc(ctx, grown * item_size);
    if (items)
        memcpy(moved, items, *capacity * item_size);
    *capacity = (uint32_t)grown;
    return moved;
}
