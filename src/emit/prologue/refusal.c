/* The statement that reports a failure: "wrong size: expected x.size(1) == 2*n, but x.size(1) = 7, n = 3". */
#include <string.h>

#include "core/text.h"
#include "emit/prologue/writer.h"
#include "syntax/print.h"

typedef struct {
    Writer *writer;
    Text literal;   /* what follows the opening quote */
    Text arguments; /* of C's format */
} Message;

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* An octal escape ends after three digits in all three languages. */
static void add_escaped(Context *ctx, Text *literal, const char *text, const char *doubled,
                        const char *backslashed) {
    for (; *text; text++) {
        if (*text < ' ' || *text > '~') {
            text_format(ctx, literal, "\\%03o", (unsigned char)*text);
            continue;
        }
        if (strchr(backslashed, *text))
            text_add(ctx, literal, "\\");
        if (strchr(doubled, *text))
            text_add_span(ctx, literal, text, 1);
        text_add_span(ctx, literal, text, 1);
    }
}

/* Python's literal is an f-string, and C's a format. `?` could start a trigraph. */
static void add_words(Message *message, const char *words) {
    static const char *const doubled[] = {[SV_PYTHON] = "{}", [SV_C] = "%", [SV_CPP] = ""};
    sv_language language = message->writer->language;
    add_escaped(message->writer->ctx, &message->literal, words, doubled[language],
                language == SV_PYTHON ? "\"\\" : "\"\\?");
}

static void add_value(Message *message, const Expr *symbol) {
    Context *ctx = message->writer->ctx;
    const char *value = spell_symbol(message->writer, symbol);
    add_words(message, format_string(ctx, "%s = ", symbol->symbol->name));
    switch (message->writer->language) {
    case SV_PYTHON: text_format(ctx, &message->literal, "{%s}", value); break;
    case SV_CPP: text_format(ctx, &message->literal, "\" + std::to_string(%s) + \"", value); break;
    default:
        text_add(ctx, &message->literal, "%\" PRId64 \"");
        text_format(ctx, &message->arguments, ", %s", value);
    }
}

/* An origin is any bytes, but Python's source must be UTF-8, so there the code decodes it. */
static void add_origin(Message *message, const char *origin) {
    Context *ctx = message->writer->ctx;
    const char *words = format_string(ctx, " (%s)", origin);
    if (message->writer->language != SV_PYTHON || is_ascii(origin)) {
        add_words(message, words);
        return;
    }
    text_add(ctx, &message->literal, "\" + b\"");
    add_escaped(ctx, &message->literal, words, "", "\"\\");
    text_add(ctx, &message->literal, "\".decode(errors=\"replace\") + \"");
}

/* The quoted text, with no empty literal at its end. */
static const char *closed(Message *message) {
    static const char *const loose_ends[] = {" + \"", " \""};
    const char *text = text_string(&message->literal);
    int length = (int)message->literal.count;
    for (size_t i = 0; i < COUNT_OF(loose_ends); i++) {
        int kept = length - (int)strlen(loose_ends[i]);
        if (kept >= 0 && strcmp(text + kept, loose_ends[i]) == 0)
            return format_string(message->writer->ctx, "\"%.*s", kept, text);
    }
    return format_string(message->writer->ctx, "\"%s\"", text);
}

const char *spell_refusal(Writer *writer, Refusal refusal) {
    Context *ctx = writer->ctx;
    Message message = {.writer = writer};
    bool is_check = expr_is_condition(refusal.subject);
    Exprs symbols = {0};
    expr_collect_symbols(ctx, refusal.subject, &symbols);
    add_words(&message,
              format_string(ctx, "%s: %s %s", refusal.may_overflow ? "" : refusal.problem,
                            is_check ? "expected" : "cannot compute", expr_string(ctx, refusal.subject)));
    for (uint32_t i = 0; i < symbols.count; i++) {
        add_words(&message, i > 0 ? ", " : is_check ? ", but " : ", where ");
        add_value(&message, symbols.items[i]);
    }
    if (refusal.origin)
        add_origin(&message, refusal.origin);
    writer->can_fail = true;
    const char *text = closed(&message);
    const char *problem = format_string(ctx, "sv_overflow ? \"overflow\" : \"%s\"", refusal.problem);
    if (writer->language == SV_PYTHON)
        return format_string(ctx, "raise ValueError(%s%s)", strpbrk(text, "{}") ? "f" : "", text);
    if (writer->language == SV_CPP)
        return format_string(ctx, "throw std::invalid_argument(%s%s);",
                             refusal.may_overflow ? format_string(ctx, "std::string(%s) + ", problem) : "",
                             text);
    if (refusal.may_overflow)
        text = format_string(ctx, "\"%%s%s, %s", text + 1, problem);
    return format_string(ctx, "return sv_refuse(sv_message, sv_capacity, %s%s);", text,
                         text_string(&message.arguments));
}

const char c_refusal[] =
    "#ifndef SV_DEFINED_sv_refuse\n"
    "#define SV_DEFINED_sv_refuse\n"
    "static inline bool sv_refuse(char *message, size_t capacity, const char *format, ...) {\n"
    "    va_list values;\n"
    "    va_start(values, format);\n"
    "    vsnprintf(message, capacity, format, values);\n"
    "    va_end(values);\n"
    "    return false;\n"
    "}\n"
    "#endif\n\n";
