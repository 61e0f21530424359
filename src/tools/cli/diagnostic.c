#include "diagnostic.h"

#include <ctype.h>
#include <string.h>

#include "utf8.h"

/* A long line is shown for this many bytes on each side of the caret. */
enum { WINDOW_REACH = 80 };

static const char ellipsis[] = "...";

/* The part of a line that is shown. */
typedef struct {
    const char *start, *end;
    bool is_cut_before, is_cut_after;
} Window;

static Window window_around(const char *blamed, const char *line, const char *line_end) {
    Window window = {line, line_end, blamed - line > WINDOW_REACH, line_end - blamed > WINDOW_REACH};
    if (window.is_cut_before)
        window.start = blamed - WINDOW_REACH;
    if (window.is_cut_after)
        window.end = blamed + WINDOW_REACH;
    return window;
}

/* Control characters and malformed bytes are shown as `?`, so that they cannot disturb the terminal. */
static void show_line(Window window) {
    (void)fputs(window.is_cut_before ? ellipsis : "", stderr);
    for (const char *at = window.start; at < window.end;) {
        size_t length = *at != '\t' && iscntrl((unsigned char)*at) ? 0 : utf8_length(at);
        (void)fwrite(length ? at : "?", 1, length ? length : 1, stderr);
        at += length ? length : 1;
    }
    (void)fprintf(stderr, "%s\n", window.is_cut_after ? ellipsis : "");
}

/* Tabs are repeated, so the caret lines up at any tab width. */
static void show_caret(Window window, const char *blamed) {
    (void)fprintf(stderr, "%*s", window.is_cut_before ? (int)strlen(ellipsis) : 0, "");
    for (const char *at = window.start; at < blamed; at++)
        if (!utf8_is_continuation(*at))
            (void)fputc(*at == '\t' ? '\t' : ' ', stderr);
    (void)fputs("^\n", stderr);
}

void diagnose(const Statement *statement, const char *blamed, const char *message) {
    size_t line_number = statement->line;
    const char *line = statement->text;
    for (const char *at = line; at < blamed; at++) {
        if (*at == '\n') {
            line_number++;
            line = at + 1;
        }
    }
    const char *line_end = blamed;
    while (line_end < statement->text + statement->length && *line_end != '\n')
        line_end++;

    (void)fflush(stdout);
    (void)fprintf(stderr, "%s:%zu:%td: %s\n", statement->file, line_number, blamed - line + 1, message);
    if (line < line_end) {
        Window window = window_around(blamed, line, line_end);
        show_line(window);
        show_caret(window, blamed);
    }
    (void)fflush(stderr);
}

void diagnose_note(const Statement *statement, const char *message) {
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s:%zu: note: %s\n", statement->file, statement->line, message);
    (void)fflush(stderr);
}
