#include "tools/fuzzer/rival.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *skip_space(const char *text) {
    return text + strspn(text, " \t\r\n");
}

static const char *after_string(const char *text) {
    for (text++; *text && *text != '"'; text++)
        text += *text == '\\' && text[1];
    return text + (*text == '"');
}

static const char *after_value(const char *text) {
    for (int depth = 0; *text && (depth > 0 || !strchr(",}", *text));) {
        depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        text = *text == '"' ? after_string(text) : text + 1;
    }
    return text;
}

/* The text of a JSON string. An expression is ASCII, so any other character becomes a `?`. */
static char *unquoted(const char *string) {
    char *text = strndup(string + 1, (size_t)(after_string(string) - string - 1));
    char *end = text;
    for (const char *at = text; at && *at && *at != '"'; at++) {
        char code[5] = "";
        if (at[0] == '\\' && at[1] == 'u' && strnlen(at + 2, 4) == 4) {
            unsigned long character = strtoul(memcpy(code, at + 2, 4), NULL, 16);
            *end++ = (char)(character > 0 && character < 0x80 ? character : '?');
            at += 5;
        } else if (at[0] == '\\' && at[1]) {
            at++;
            *end++ = (char)(strchr("bfnrt", *at) ? ' ' : *at);
        } else {
            *end++ = *at;
        }
    }
    if (end)
        *end = '\0';
    return text;
}

/* A copy of a member of a JSON object: a string without its quotes, or a number or word as it is. */
static char *member(const char *object, const char *key) {
    for (const char *at = skip_space(object);
         (*at == '{' || *at == ',') && *(at = skip_space(at + 1)) == '"';) {
        const char *key_end = after_string(at);
        const char *colon = skip_space(key_end);
        if (*colon != ':')
            break;
        const char *value = skip_space(colon + 1);
        bool is_sought = (size_t)(key_end - at) == strlen(key) + 2 && strncmp(at + 1, key, strlen(key)) == 0;
        if (is_sought && *value == '"')
            return unquoted(value);
        if (is_sought)
            return strncmp(value, "null", 4) == 0 ? NULL : strndup(value, strcspn(value, ",} \t\r\n"));
        at = after_value(value);
    }
    return NULL;
}

static int compare_lines(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static void take_reply(const char *object, const size_t *lines, size_t count, Reply *replies) {
    char *line = member(object, "line");
    char *error = member(object, "error");
    size_t number = line ? strtoul(line, NULL, 10) : 0;
    const size_t *found = error ? NULL : bsearch(&number, lines, count, sizeof *lines, compare_lines);
    if (found) {
        Reply *reply = &replies[found - lines];
        reply_free(reply);
        *reply = (Reply){true, member(object, "result"), member(object, "lo"), member(object, "hi")};
    }
    free(line);
    free(error);
}

/* The path reaches the shell in a variable, so it needs no quoting. */
static FILE *start(const char *command, const char *path) {
    const char *slot = strstr(command, "{}");
    char *line = NULL;
    int length = slot ? asprintf(&line, "exec </dev/null; %.*s\"$SIZEVARS_PROBLEMS\"%s",
                                 (int)(slot - command), command, slot + 2)
                      : asprintf(&line, "exec <\"$SIZEVARS_PROBLEMS\"; %s", command);
    if (length < 0)
        return NULL;
    (void)fflush(NULL);
    bool is_set = setenv("SIZEVARS_PROBLEMS", path, 1) == 0;
    FILE *output = is_set ? popen(line, "r") : NULL; // NOLINT(cert-env33-c): the user gave a shell command
    free(line);
    return output;
}

static bool read_replies(const char *command, const char *path, const size_t *lines, size_t count,
                         Reply *replies) {
    FILE *output = start(command, path);
    if (!output)
        return false;
    char *object = NULL;
    for (size_t capacity = 0; getline(&object, &capacity, output) >= 0;)
        take_reply(object, lines, count, replies);
    free(object);
    return pclose(output) != -1;
}

bool rival_ask(const char *command, ProblemWriter *write, void *data, size_t count, Reply *replies) {
    memset(replies, 0, count * sizeof *replies);
    const char *folder = getenv("TMPDIR");
    char *path = NULL;
    if (asprintf(&path, "%s/sizevars-XXXXXX.szv", folder && *folder ? folder : P_tmpdir) < 0)
        return false;
    size_t *lines = calloc(count, sizeof *lines);
    int descriptor = lines ? mkstemps(path, (int)strlen(".szv")) : -1;
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    for (size_t i = 0; file && i < count; i++)
        lines[i] = (i ? lines[i - 1] : 0) + write(data, i, file);
    bool ran = file && fclose(file) == 0 && read_replies(command, path, lines, count, replies);
    if (descriptor >= 0)
        unlink(path);
    free(lines);
    free(path);
    return ran;
}

void reply_free(Reply *reply) {
    free(reply->result);
    free(reply->lo);
    free(reply->hi);
    *reply = (Reply){0};
}
