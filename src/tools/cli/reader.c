#include "reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Each failed search reads the rest of a case once more, so their number is capped to keep time linear. */
enum { MOST_FAILED_SEARCHES = 32 };

/* ---- Lines ---- */

/* Files that were joined with `cat` have their marks in the middle, so any line may start with one. */
static size_t byte_order_mark_length(const char *line) {
    static const char mark[] = "\xEF\xBB\xBF";
    return strncmp(line, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

static bool looks_like_utf16(const char *line, size_t length) {
    if (length >= 2 && (memcmp(line, "\xFF\xFE", 2) == 0 || memcmp(line, "\xFE\xFF", 2) == 0))
        return true;
    return length >= 4 && ((!line[0] && !line[2]) || (!line[1] && !line[3]));
}

/* Appends `line` with every kind of line break as "\n", and with one at its end. */
static bool append_line(Reader *reader, const char *line, size_t length) {
    if (!reader->pending || reader->length + length >= reader->capacity) {
        size_t capacity = 2 * (reader->length + length + 1);
        char *grown = realloc(reader->pending, capacity);
        if (!grown)
            return false;
        reader->pending = grown;
        reader->capacity = capacity;
    }
    length -= length && line[length - 1] == '\n';
    length -= length && line[length - 1] == '\r';
    char *copy = memcpy(reader->pending + reader->length, line, length);
    for (char *at = copy; (at = memchr(at, '\r', length - (size_t)(at - copy)));)
        *at = '\n';
    copy[length] = '\n';
    reader->length += length + 1;
    return true;
}

static bool read_line(Reader *reader) {
    ssize_t length = getline(&reader->line, &reader->line_capacity, reader->stream);
    if (length < 0) {
        reader->error = feof(reader->stream) ? 0 : errno;
        return false;
    }
    reader->is_utf16 = !reader->pending && looks_like_utf16(reader->line, (size_t)length);
    if (reader->is_utf16)
        return false;
    size_t skipped = byte_order_mark_length(reader->line);
    if (!append_line(reader, reader->line + skipped, (size_t)length - skipped))
        reader->error = ENOMEM;
    return !reader->error;
}

/* Whether a line starts at `offset` of the pending text, after reading one if need be. */
static bool has_line(Reader *reader, size_t offset) {
    if (offset == reader->length && !reader->is_exhausted)
        reader->is_exhausted = !read_line(reader);
    return offset < reader->length;
}

static size_t after_line(const Reader *reader, size_t offset) {
    const char *line_break = memchr(reader->pending + offset, '\n', reader->length - offset);
    return (size_t)(line_break - reader->pending) + 1;
}

static size_t indentation(char *line) {
    return (size_t)(skip_blanks(line) - line);
}

static bool is_blank_or_comment(char *line) {
    char first = *skip_blanks(line);
    return first == '\n' || first == '#';
}

char *case_label(char *line) {
    char *word = skip_blanks(line);
    size_t length = strlen("case");
    return word_length(word) == length && memcmp(word, "case", length) == 0 ? skip_blanks(word + length)
                                                                            : NULL;
}

/* Inside brackets `case` is an ordinary name, but no expression has a second word straight after it. */
static bool surely_starts_case(char *line) {
    const char *label = case_label(line);
    return label && word_length(label);
}

static size_t brackets_open_after_line(const char *line, size_t open) {
    for (; *line != '\n' && *line != '#'; line += step_length(line))
        open = brackets_open_after(*line, open);
    return open;
}

/* ---- Statements: each starts at `reader->next` ---- */

/* Finds the end of the line that closes the last bracket, unless the case ends first. */
static bool search_for_close(Reader *reader, size_t open, size_t *end) {
    size_t offset = after_line(reader, reader->next);
    while (open && has_line(reader, offset) && !surely_starts_case(reader->pending + offset)) {
        open = brackets_open_after_line(reader->pending + offset, open);
        offset = after_line(reader, offset);
    }
    *end = offset;
    return !open;
}

/* A statement whose bracket never closes takes only the lines indented under it, so the others are answered.
 */
static size_t end_by_indentation(Reader *reader) {
    size_t margin = indentation(reader->pending + reader->next);
    size_t end = after_line(reader, reader->next);
    for (; has_line(reader, end); end = after_line(reader, end)) {
        char *line = reader->pending + end;
        if (!is_blank_or_comment(line) && (indentation(line) <= margin || surely_starts_case(line)))
            break;
    }
    return end;
}

static size_t statement_end(Reader *reader) {
    char *line = reader->pending + reader->next;
    bool starts_case = case_label(line);
    if (starts_case)
        reader->failed_searches = 0;
    size_t open = starts_case ? 0 : brackets_open_after_line(line, 0);
    if (!open)
        return after_line(reader, reader->next);
    if (reader->failed_searches < MOST_FAILED_SEARCHES) {
        size_t end = 0;
        if (search_for_close(reader, open, &end))
            return end;
        reader->failed_searches++;
    }
    return end_by_indentation(reader);
}

static void finish_lines(Reader *reader, size_t end) {
    for (; reader->next < end; reader->next = after_line(reader, reader->next))
        reader->lines_done++;
    if (reader->next == reader->length)
        reader->next = reader->length = 0;
}

/* A file in UTF-16 is one empty, defective statement. */
static bool report_utf16(Reader *reader, Statement *statement) {
    reader->is_utf16 = false;
    reader->line[0] = '\0';
    *statement = (Statement){reader->file, 1, reader->line, 0, "the file is in UTF-16; save it as UTF-8"};
    return true;
}

static const char *defect_of_bytes(const Statement *statement) {
    bool has_nul = strlen(statement->text) < statement->length;
    return has_nul ? "a NUL byte: the file is binary or in UTF-16, and must be UTF-8 text" : NULL;
}

static size_t line_end(Reader *reader) {
    return after_line(reader, reader->next);
}

static bool read_statement(Reader *reader, Statement *statement, size_t (*end_of)(Reader *reader)) {
    while (has_line(reader, reader->next) && is_blank_or_comment(reader->pending + reader->next))
        finish_lines(reader, after_line(reader, reader->next));
    if (reader->next == reader->length)
        return reader->is_utf16 && report_utf16(reader, statement);
    size_t end = end_of(reader);
    *statement = (Statement){.file = reader->file,
                             .line = reader->lines_done + 1,
                             .text = reader->pending + reader->next,
                             .length = end - reader->next - 1};
    finish_lines(reader, end);
    statement->text[statement->length] = '\0';
    statement->defect = defect_of_bytes(statement);
    return true;
}

bool reader_next(Reader *reader, Statement *statement) {
    return read_statement(reader, statement, statement_end);
}

bool reader_next_unjoined(Reader *reader, Statement *statement) {
    return read_statement(reader, statement, line_end);
}

/* ---- One statement a line ---- */

enum { LONGEST_LINE = 16 << 20 };

/* Reads a line, and keeps at most LONGEST_LINE bytes of it. `length` counts them all, but for the break. */
static bool read_bounded_line(Reader *reader, size_t *length) {
    if (!reader->line && !(reader->line = malloc(LONGEST_LINE + 1))) {
        reader->error = ENOMEM;
        return false;
    }
    int byte = 0;
    int last = 0;
    for (*length = 0; (byte = getc_unlocked(reader->stream)) != EOF && byte != '\n'; ++*length, last = byte)
        if (*length < LONGEST_LINE)
            reader->line[*length] = (char)byte;
    reader->error = ferror(reader->stream) ? errno : 0;
    bool is_line = !reader->error && (byte == '\n' || *length > 0);
    *length -= last == '\r';
    return is_line;
}

bool reader_next_line(Reader *reader, Statement *statement) {
    size_t length = 0;
    if (!read_bounded_line(reader, &length))
        return false;
    bool is_too_long = length > LONGEST_LINE;
    length = is_too_long ? 0 : length;
    reader->line[length] = '\0';
    size_t skipped = byte_order_mark_length(reader->line);
    *statement =
        (Statement){reader->file, ++reader->lines_done, reader->line + skipped, length - skipped, NULL};
    if (is_too_long)
        statement->defect = "the line is longer than the limit of 16 MiB";
    else if (strchr(statement->text, '\r'))
        statement->defect = "a carriage return inside the line; end each statement with a line feed";
    else
        statement->defect = defect_of_bytes(statement);
    return true;
}

void reader_free(Reader *reader) {
    free(reader->line);
    free(reader->pending);
}
