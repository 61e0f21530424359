/* source = WORD, then steps, of which the first is no [INTEGER]: that is an element of a tensor.
 * step   = ['KEY'] | [INTEGER] | .WORD | .DIGITS | .METHOD() | .size(INTEGER) | .stride(INTEGER)
 *
 * A prologue has symbols of its own for an input x: x.size(0), x.stride(0), x.dim() and x.storage_offset().
 * No tidy spelling may be one of those. */
#include "syntax/sources.h"

#include "core/text.h"
#include "syntax/characters.h"
#include "syntax/dialect.h"
#include "syntax/lanes.h"
#include "syntax/lex.h"

typedef struct {
    const char *end; /* of what has been taken */
    const char *mistake;
    bool is_untidy;
} Scan;

static const char *peek(const Scan *scan) {
    return after_space(scan->end);
}

static void take(Scan *scan, size_t length) {
    scan->is_untidy |= is_space(*scan->end);
    scan->end = peek(scan) + length;
}

static bool take_character(Scan *scan, char c) {
    if (*peek(scan) != c)
        return false;
    take(scan, 1);
    return true;
}

static bool take_integer(Scan *scan) {
    const char *start = peek(scan);
    const char *digits = start + (*start == '-');
    size_t count = *digits == '0' ? 1 : digit_count(digits);
    if (count)
        take(scan, (size_t)(digits - start) + count);
    return count;
}

static bool is_quote(char c) {
    return c == '\'' || c == '"';
}

/* None of these characters ends a string, a comment or a statement in any text that we read or write. */
static bool take_key(Scan *scan) {
    char quote = *peek(scan);
    take(scan, 1);
    scan->is_untidy |= quote != '\'';
    while (is_word_character(*scan->end) || (*scan->end && strchr(" .-/:", *scan->end)))
        scan->end++;
    bool is_closed = *scan->end == quote;
    scan->end += is_closed;
    return is_closed;
}

static void take_subscript(Scan *scan) {
    take(scan, 1);
    bool is_key = is_quote(*peek(scan));
    if (is_key && !take_key(scan))
        scan->mistake =
            "expected the closing quote; a key has only ASCII letters, digits, spaces and `_.-/:`";
    else if ((!is_key && !take_integer(scan)) || !take_character(scan, ']'))
        scan->mistake = "a subscript in a name is one integer literal or one quoted key";
}

/* False, with nothing taken, at a call such as .to(...), which is no part of a name. */
static bool take_attribute(Scan *scan, bool is_first_step) {
    const char *word = after_space(peek(scan) + 1);
    size_t length = word_length(word);
    bool is_call = *after_space(word + length) == '(';
    bool takes_dim = is_one_of(word, length, "size stride");
    if (!length || (is_call && !takes_dim && !is_one_of(word, length, SOURCE_METHODS)))
        return false;
    take(scan, 1);
    take(scan, length);
    if (!take_character(scan, '('))
        return true;
    bool has_dim = takes_dim && take_integer(scan);
    scan->is_untidy |= has_dim;
    if (!take_character(scan, ')'))
        scan->mistake = takes_dim ? "a dimension in a name is an integer literal" : "expected `)`";
    else if (takes_dim && !has_dim && *peek(scan) != '[')
        scan->mistake = "expected a dimension, as in `.size()[0]`";
    else if (is_first_step && is_one_of(word, length, "storage_offset dim"))
        scan->mistake = "this name is kept for prologues; start it as in L['x'].storage_offset()";
    return true;
}

/* As in Halide's input.extent.0. Straight after the first word, it would be read as a float. */
static bool take_numbered_attribute(Scan *scan) {
    size_t count = *scan->end == '.' ? digit_count(scan->end + 1) : 0;
    if (!count || is_word_character(scan->end[1 + count]))
        return false;
    scan->end += 1 + count;
    return true;
}

static Source path_at(const char *start) {
    size_t root = word_length(start);
    Scan scan = {.end = start + root};
    bool has_step = *peek(&scan) == '.' || (*peek(&scan) == '[' && is_quote(*after_space(peek(&scan) + 1)));
    if (!root || !has_step || is_module(start, root) || lex_is_reserved(start, root))
        return (Source){0};
    while (!scan.mistake) {
        if (*peek(&scan) == '[')
            take_subscript(&scan);
        else if (scan.end > start + root && take_numbered_attribute(&scan))
            continue;
        else if (*peek(&scan) != '.' || !take_attribute(&scan, scan.end == start + root))
            break;
    }
    size_t length = (size_t)(scan.end - start);
    return (Source){length > root ? length : 0, scan.mistake, !scan.is_untidy};
}

Source source_at(const char *start) {
    Lane lane = lane_at(start);
    if (!lane.length || lane.mistake || lex_is_reserved(start, word_length(start)))
        return path_at(start);
    return (Source){lane.length, NULL, is_word(start, lane.length, lane_name(&lane).text)};
}

/* Outside a key, a bracket with something in it is that of .size(0) or .stride(0). */
static const char *tidied(Context *ctx, const char *start, size_t length) {
    Lane lane = lane_at(start);
    if (lane.length)
        return format_string(ctx, "%s", lane_name(&lane).text);
    Text tidy = {0};
    bool is_in_key = false;
    for (const char *c = start; c < start + length; c++) {
        is_in_key ^= is_quote(*c);
        if (is_quote(*c))
            text_add(ctx, &tidy, "'");
        else if (*c == '(' && *after_space(c + 1) != ')')
            text_add(ctx, &tidy, "()[");
        else if (*c == ')' && tidy.count && is_digit(tidy.items[tidy.count - 1]))
            text_add(ctx, &tidy, "]");
        else if (is_in_key || !is_space(*c))
            text_add_span(ctx, &tidy, c, 1);
    }
    return tidy.items;
}

Expr *source_symbol(Context *ctx, const char *start, Source source) {
    if (source.is_tidy)
        return expr_symbol(ctx, start, source.length);
    const char *name = tidied(ctx, start, source.length);
    return expr_symbol(ctx, name, strlen(name));
}
