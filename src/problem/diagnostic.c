/* Shows an error where it is in the statement. */
#include "problem/job.h"
#include "problem/utf8.h"

/* A long line is shown for this many bytes on each side of the caret. */
enum { REACH = 80 };

/* Control characters and malformed bytes are shown as `?`, so that they cannot disturb the terminal. */
static void show_span(Context *ctx, Text *text, const char *at, const char *end) {
    while (at < end) {
        bool is_control = *at != '\t' && ((unsigned char)*at < ' ' || *at == '\x7F');
        size_t length = is_control ? 0 : utf8_length(at);
        text_add_span(ctx, text, length ? at : "?", length ? length : 1);
        at += length ? length : 1;
    }
}

/* Tabs are repeated, so the caret lines up at any tab width. */
static void show_line(Context *ctx, Text *text, const char *line, const char *blamed, const char *line_end) {
    const char *start = blamed - line > REACH ? blamed - REACH : line;
    const char *end = line_end - blamed > REACH ? blamed + REACH : line_end;
    text_add(ctx, text, start > line ? "..." : "");
    show_span(ctx, text, start, end);
    text_format(ctx, text, "%s\n%s", end < line_end ? "..." : "", start > line ? "   " : "");
    for (const char *at = start; at < blamed; at++)
        text_add(ctx, text, *at == '\t' ? "\t" : utf8_is_continuation(*at) ? "" : " ");
    text_add(ctx, text, "^\n");
}

const char *diagnostic_of(const Job *job, const sv_error *error) {
    const Statement *statement = job->statement;
    const char *blamed = statement->text + error->offset;
    const char *line = statement->text;
    size_t number = statement->line;
    for (const char *at = line; at < blamed; at++) {
        number += *at == '\n';
        line = *at == '\n' ? at + 1 : line;
    }
    const char *line_end = memchr(blamed, '\n', statement->length - error->offset);
    line_end = line_end ? line_end : statement->text + statement->length;
    Text text = {0};
    text_format(job->in.ctx, &text, "%s:%zu:%td: %s\n", job->options->file, number, blamed - line + 1,
                error->message);
    if (line < line_end)
        show_line(job->in.ctx, &text, line, blamed, line_end);
    return text.items;
}
