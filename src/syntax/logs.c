/* line   = [header] (tree KIND: CONDITION | eval CONDITION [guard added] REMARK)
 * header = [[rank0]:] V1231 13:17:20.818000 9099 guards.py:4693] [0/0] [__guards] */
#include "syntax/logs.h"

#include "syntax/characters.h"

static const char *after_tags(const char *text) {
    while (*text == '[' && text[strcspn(text, "]\n")] == ']')
        text = after_blanks(strchr(text, ']') + 1);
    return text;
}

/* NULL if there is no header. */
static const char *after_header(const char *line) {
    enum { DATE_DIGITS = 4 };
    const char *rank = after_token(line, "[");
    if (rank && starts_with(rank, "rank"))
        line = after_token(after_token(rank + word_length(rank), "]"), ":");
    if (!line || !*line || !strchr("VIWE", *line) || digit_count(line + 1) != DATE_DIGITS)
        return NULL;
    const char *time = line + 1 + DATE_DIGITS;
    const char *end = time + strcspn(time, "]\n");
    bool has_time = *time == ' ' && digit_count(time + 1) == 2 && time[3] == ':';
    return has_time && *end == ']' ? after_tags(after_blanks(end + 1)) : NULL;
}

/* Where the condition starts in `| +- KIND: CONDITION`; or NULL. */
static const char *after_guard_kind(const char *message) {
    const char *branch = message + strspn(message, "| ");
    const char *kind = starts_with(branch, "+- ") ? branch + strlen("+- ") : message;
    size_t length = word_length(kind);
    return kind[length] == ':' && is_one_of(kind, length, "LAMBDA_GUARD SYMBOLIC_SHAPE_GUARD EQUALS_MATCH")
               ? kind + length + 1
               : NULL;
}

/* Where the remark starts in `eval CONDITION [guard added] REMARK`; or NULL. */
static const char *remark_of(const char *message) {
    if (!is_one_of(message, word_length(message), "eval runtime_assert"))
        return NULL;
    const char *remark = strstr(message, GUARD_ADDED);
    return remark && remark < message + strcspn(message, "#\n") ? remark : NULL;
}

static const char *after_evaluation(const char *message) {
    const char *next = after_blanks(message + word_length(message));
    return starts_with(next, "(forcing_spec)") ? next + strlen("(forcing_spec)") : next;
}

const char *guard_in_log_line(Context *ctx, const char *text) {
    const char *headed = after_header(after_space(text));
    const char *message = headed ? headed : after_space(text);
    const char *remark = remark_of(message);
    const char *condition = remark ? after_evaluation(message) : after_guard_kind(message);
    if (!condition && headed)
        fail_at(ctx, (size_t)(message - text), SV_ERROR_SYNTAX,
                "this line of the log has no guard on integers; look for `LAMBDA_GUARD:` or `" GUARD_ADDED
                "`");
    if (!condition)
        return NULL;
    size_t size = strlen(text) + 1;
    char *copy = memcpy(arena_alloc(ctx, size), text, size);
    memset(copy, ' ', (size_t)(condition - text));
    if (remark)
        memset(copy + (remark - text), ' ', comment_length(remark));
    return copy;
}
