#include "problem/reader.h"

#include "core/text.h"
#include "syntax/logs.h"
#include "syntax/scan.h"

enum {
    BUFFER_BYTES = 1 << 16,
    LONGEST_SERVED_LINE = 16 << 20,
    MOST_FAILED_SEARCHES = 32, /* each reads the rest of a case once more, so this keeps the time linear */
};

/* ---- Lines ---- */

static bool has_input(Reader *reader) {
    const sv_run_options *options = reader->options;
    if (reader->unread == reader->unread_end && options->read && !reader->is_exhausted) {
        reader->buffer = reader->buffer ? reader->buffer : arena_alloc(reader->memory, BUFFER_BYTES);
        reader->unread = reader->buffer;
        size_t length = options->read(options->user, reader->buffer, BUFFER_BYTES);
        if (length > BUFFER_BYTES)
            fail(reader->memory, SV_ERROR_ARGUMENT, "cannot read %s", options->file);
        reader->unread_end = reader->buffer + length;
    }
    reader->is_exhausted |= reader->unread == reader->unread_end;
    return !reader->is_exhausted;
}

/* Appends the bytes before the next line feed. A service keeps little more of them than it would accept. */
static void copy_line(Reader *reader) {
    const char *line_feed = NULL;
    while (!line_feed && has_input(reader)) {
        line_feed = memchr(reader->unread, '\n', (size_t)(reader->unread_end - reader->unread));
        const char *end = line_feed ? line_feed : reader->unread_end;
        if (!reader->options->serves || reader->pending.count <= LONGEST_SERVED_LINE + 1)
            text_add_span(reader->memory, &reader->pending, reader->unread, (size_t)(end - reader->unread));
        reader->unread = end + (line_feed != NULL);
    }
}

static bool looks_like_utf16(const char *line, size_t length) {
    if (starts_with(line, "\xFF\xFE") || starts_with(line, "\xFE\xFF"))
        return true;
    return length >= 3 && ((!line[0] && !line[2]) || (!line[1] && !line[3]));
}

/* A defective line becomes an empty statement. */
static const char *defect_of_line(Reader *reader, const char *line, size_t length) {
    if (!reader->options->serves) {
        bool is_utf16 = !reader->has_started && looks_like_utf16(line, length);
        reader->is_exhausted |= is_utf16;
        return is_utf16 ? "the file is in UTF-16; save it as UTF-8" : NULL;
    }
    if (length > LONGEST_SERVED_LINE)
        return "the line is longer than the limit of 16 MiB";
    return memchr(line, '\r', length)
               ? "a carriage return inside the line; end each statement with a line feed"
               : NULL;
}

/* Whether no bracket or semicolon counts in the rest of the line. */
static bool starts_remark(const char *text) {
    return *text == '#' || (*text == '[' && starts_with(text, GUARD_ADDED));
}

static void break_at_semicolons(char *line) {
    for (; *line; line += starts_remark(line) ? strcspn(line, "\n") : step_length(line))
        if (*line == ';')
            *line = '\n';
}

/* Appends a line with every kind of line break as "\n", and with one at its end. Files that were joined with
 * `cat` have their byte-order marks in the middle, so any line may start with one. */
static void read_line(Reader *reader) {
    static const char mark[] = "\xEF\xBB\xBF";
    uint32_t start = reader->pending.count;
    copy_line(reader);
    char *line = reader->pending.items + start;
    size_t length = reader->pending.count - start;
    length -= length && line[length - 1] == '\r';
    reader->defect = defect_of_line(reader, line, length);
    reader->has_started = true;
    if (reader->defect)
        length = 0;
    else if (starts_with(line, mark))
        memmove(line, line + strlen(mark), length -= strlen(mark));
    for (char *at = line; (at = memchr(at, '\r', length - (size_t)(at - line)));)
        *at = '\n';
    reader->pending.count = start + (uint32_t)length;
    text_add(reader->memory, &reader->pending, "\n");
    if (reader->options->semicolons)
        break_at_semicolons(reader->pending.items + start);
}

/* The line at `offset` of the pending text, after reading one if need be; NULL if there is none. */
static const char *line_at(Reader *reader, size_t offset) {
    if (offset == reader->pending.count && has_input(reader))
        read_line(reader);
    return offset < reader->pending.count ? reader->pending.items + offset : NULL;
}

static size_t after_line(const Reader *reader, size_t offset) {
    const char *line_break = memchr(reader->pending.items + offset, '\n', reader->pending.count - offset);
    return (size_t)(line_break - reader->pending.items) + 1;
}

static size_t indentation(const char *line) {
    return (size_t)(after_blanks(line) - line);
}

static bool is_blank_or_comment(const char *line) {
    return *after_blanks(line) == '\n' || *after_blanks(line) == '#';
}

const char *case_label(const char *line) {
    const char *word = after_blanks(line);
    return is_word(word, word_length(word), "case") ? after_blanks(word + strlen("case")) : NULL;
}

/* Inside brackets `case` is an ordinary name, but no expression has a second word straight after it. */
static bool surely_starts_case(const char *line) {
    const char *label = case_label(line);
    return label && is_word_character(*label);
}

static size_t brackets_open_after_line(const char *line, size_t open) {
    for (;; line += step_length(line)) {
        while (is_word_character(*line) || *line == ' ')
            line++;
        if (*line == '\n' || starts_remark(line))
            return open;
        open = brackets_open_after(*line, open);
    }
}

/* ---- Statements: each starts at `reader->next` ---- */

/* Finds the end of the line that closes the last bracket, unless the case ends first. */
static bool search_for_close(Reader *reader, size_t open, size_t *end) {
    *end = after_line(reader, reader->next);
    for (const char *line; open && (line = line_at(reader, *end)) && !surely_starts_case(line);
         *end = after_line(reader, *end))
        open = brackets_open_after_line(line, open);
    return !open;
}

/* A statement whose bracket never closes takes only the lines indented under it, so the others are answered.
 */
static size_t end_by_indentation(Reader *reader) {
    size_t margin = indentation(line_at(reader, reader->next));
    size_t end = after_line(reader, reader->next);
    for (const char *line; (line = line_at(reader, end)); end = after_line(reader, end))
        if (!is_blank_or_comment(line) && (indentation(line) <= margin || surely_starts_case(line)))
            break;
    return end;
}

static size_t statement_end(Reader *reader, const char *line) {
    if (case_label(line))
        reader->failed_searches = 0;
    bool is_one_line = case_label(line) || reader->options->serves || reader->options->keyword;
    size_t open = is_one_line ? 0 : brackets_open_after_line(line, 0);
    size_t end = after_line(reader, reader->next);
    if (!open || (reader->failed_searches < MOST_FAILED_SEARCHES && search_for_close(reader, open, &end)))
        return end;
    reader->failed_searches++;
    return end_by_indentation(reader);
}

static void finish_lines(Reader *reader, size_t end) {
    for (; reader->next < end; reader->next = after_line(reader, reader->next))
        reader->lines_done++;
    if (reader->next == reader->pending.count)
        reader->next = reader->pending.count = 0;
}

bool read_statement(Reader *reader, Statement *statement) {
    const char *line = NULL;
    while ((line = line_at(reader, reader->next)) && is_blank_or_comment(line) && !reader->options->serves &&
           !reader->defect)
        finish_lines(reader, after_line(reader, reader->next));
    if (!line)
        return false;
    size_t end = statement_end(reader, line);
    *statement = (Statement){reader->lines_done + 1, line_at(reader, reader->next), end - reader->next - 1,
                             reader->defect};
    finish_lines(reader, end);
    reader->pending.items[end - 1] = '\0';
    if (strlen(statement->text) < statement->length)
        statement->defect = "a NUL byte: the file is binary or in UTF-16, and must be UTF-8 text";
    return true;
}
