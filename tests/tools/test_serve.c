/* `sizevars serve`, from a client that writes a line and waits for a line. */
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/check.h"
#include "support/command.h"
#include "support/repeat.h"

enum { MIB = 1 << 20, PATIENCE_MS = 60000 };

/* ASan pads every object, keeps what is freed, and cannot run under a limit on the address space. */
#ifdef SV_CHECKED_ARENA
#define skip_if_sanitized() skip()
#else
#define skip_if_sanitized() ((void)0)
#endif

typedef struct {
    pid_t pid;
    FILE *requests, *answers;
    FILE *errors;
    size_t lines;
    char *answer;
    size_t answer_capacity;
} Client;

static Client start(const char *option, const char *value) {
    const char *path = getenv("SIZEVARS");
    const char *argv[] = {path ? path : "build/sizevars", "serve", option, value, NULL};
    int in[2];
    int out[2];
    assert_int_equal(pipe2(in, O_CLOEXEC) | pipe2(out, O_CLOEXEC), 0);
    Client client = {.requests = fdopen(in[1], "w"), .answers = fdopen(out[0], "r"), .errors = tmpfile()};
    assert_true(client.requests && client.answers && client.errors);
    const int streams[] = {in[0], out[1], fileno(client.errors)};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    assert_int_equal(posix_spawn(&client.pid, argv[0], &actions, NULL, (char **)argv, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(in[0]);
    close(out[1]);
    return client;
}

/* The service must have no answer left over, write no error, and exit with 0. */
static void finish(Client *client) {
    assert_int_equal(fclose(client->requests), 0);
    if (client->answers) {
        assert_int_equal(fgetc(client->answers), EOF);
        assert_int_equal(fclose(client->answers), 0);
    }
    int status = -1;
    assert_int_equal(waitpid(client->pid, &status, 0), client->pid);
    assert_int_equal(status, 0);
    assert_int_equal(lseek(fileno(client->errors), 0, SEEK_END), 0);
    assert_int_equal(fclose(client->errors), 0);
    free(client->answer);
}

/* Ends the line that has been written, and returns what follows the line number in its answer. */
static const char *await_answer(Client *client) {
    assert_true(fputc('\n', client->requests) != EOF && fflush(client->requests) == 0);
    assert_int_equal(poll(&(struct pollfd){fileno(client->answers), POLLIN, 0}, 1, PATIENCE_MS), 1);
    ssize_t length = getline(&client->answer, &client->answer_capacity, client->answers);
    char opening[64];
    int opening_length = snprintf(opening, sizeof opening, "{\"line\": %zu, ", ++client->lines);
    assert_true(length > opening_length);
    assert_memory_equal(client->answer, opening, opening_length);
    assert_string_equal(client->answer + length - 2, "}\n");
    return client->answer + opening_length;
}

#define ask(client, ...) ((void)fprintf((client)->requests, __VA_ARGS__), await_answer(client))

static void check_holds(Caller caller, const char *answer, const char *part) {
    if (strstr(answer, part))
        return;
    print_error("expected %s in %.400s", part, answer);
    _fail(caller.file, caller.line);
}

#define holds(answer, part) check_holds(HERE, answer, part)
#define replies(client, line, part) holds(ask(client, "%s", line), part)
#define gives(client, line, result) replies(client, line, "\"result\": \"" result "\"")
#define accepts(client, line) replies(client, line, "\"op\": ")
#define refuses(client, line, message) replies(client, line, "\"error\": \"" message)

/* A line of /proc/PID/status, in bytes. */
static size_t memory_of(const Client *client, const char *field) {
    char line[256];
    (void)snprintf(line, sizeof line, "/proc/%d/status", (int)client->pid);
    FILE *status = fopen(line, "r");
    assert_non_null(status);
    size_t kibibytes = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, field, strlen(field)) == 0)
            kibibytes = strtoull(line + strlen(field), NULL, 10);
    assert_int_equal(fclose(status), 0);
    assert_true(kibibytes > 0);
    return kibibytes << 10;
}

static size_t peak_memory(const Client *client) {
    return memory_of(client, "VmHWM:");
}

/* A context keeps each name that it has seen, so these queries leave enough behind to have it rebuilt. */
enum { LITTER_LINES = 24 };

static void litter(Client *client) {
    char *name = repeat_around("a", "", "", MIB);
    for (int i = 0; i < LITTER_LINES; i++)
        holds(ask(client, "prove %s%zu > 0", name, client->lines), "unknown");
    free(name);
}

/* ---- The protocol ---- */

static void every_statement_has_one_answer(void **state) {
    (void)state;
    static const char *const exchanges[][2] = {
        {"case one", "\"op\": \"case\"}"},
        {"size n = 8 in 1..", "\"op\": \"size\"}"},
        {"size u", "\"op\": \"size\"}"},
        {"var i < n", "\"op\": \"var\"}"},
        {"int k", "\"op\": \"int\"}"},
        {"assume k > 0", "\"op\": \"assume\"}"},
        {"assert u > 1", "\"op\": \"assert\", \"guards\": [\"u >= 2\"]}"},
        {"input x [n, 4]", "\"op\": \"input\"}"},
        {"tensor y = flatten(x, 0, 1)", "\"op\": \"tensor\", \"name\": \"y\", \"sizes\": [\"4*n\"]}"},
        {"output y", "\"op\": \"output\"}"},
        {"i // n", "\"op\": \"simplify\", \"result\": \"0\"}"},
        {"guard n > 4", "\"op\": \"guard\", \"result\": \"true\", \"guards\": [\"n >= 5\"]}"},
        {"push", "\"op\": \"push\"}"},
        {"pop", "\"op\": \"pop\"}"},
        {"freeze", "\"op\": \"freeze\"}"},
        {"reset # all of it", "\"op\": \"reset\"}"},
        {"", "\"op\": \"blank\"}"},
        {" \t# (", "\"op\": \"blank\"}"},
        {"\xEF\xBB\xBF\tbounds n\r", "\"op\": \"bounds\", \"lo\": null, \"hi\": null}"},
    };
    Client client = start(NULL, NULL);
    for (size_t i = 0; i < sizeof exchanges / sizeof *exchanges; i++)
        replies(&client, exchanges[i][0], exchanges[i][1]);
    finish(&client);
}

static void the_last_line_needs_no_line_break(void **state) {
    (void)state;
    Outcome outcome = command_run((Command){.arguments = ARGUMENTS("serve"), .input = "1 + 1"});
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.out, "{\"line\": 1, \"op\": \"simplify\", \"result\": \"2\"}\n");
    outcome_free(&outcome);
}

static void scopes_nest_and_reset_forgets_them(void **state) {
    (void)state;
    Client client = start(NULL, NULL);
    accepts(&client, "size n");
    accepts(&client, "push");
    accepts(&client, "assume n < 4");
    gives(&client, "n // 4", "0");
    accepts(&client, "pop");
    gives(&client, "n // 4", "n // 4");
    accepts(&client, "push");
    accepts(&client, "reset");
    gives(&client, "prove n >= 0", "unknown");
    refuses(&client, "pop", "there is no scope to pop");
    finish(&client);
}

static void reset_gives_way_to_a_name(void **state) {
    (void)state;
    Client client = start(NULL, NULL);
    gives(&client, "reset - reset", "0");
    accepts(&client, "size reset in 3..3");
    gives(&client, "reset", "3");
    accepts(&client, "case");
    replies(&client, "reset", "\"op\": \"reset\"");
    finish(&client);
    Outcome outcome = command_run((Command){.arguments = ARGUMENTS("simplify", "-e", "var i < 1; reset; i")});
    assert_string_equal(outcome.out, "reset\n0\n");
    outcome_free(&outcome);
}

static void options_reach_the_answers(void **state) {
    (void)state;
    Client client = start("--lang", "cpp");
    accepts(&client, "size n");
    replies(&client, "n // 4", "n / 4");
    finish(&client);
    client = start("--from", "cpp");
    accepts(&client, "reset");
    accepts(&client, "assume k == -7 / 2");
    litter(&client);
    gives(&client, "k % 2", "-1");
    finish(&client);
    client = start("--speculate", NULL);
    accepts(&client, "size n = 8");
    replies(&client, "Min(n, 1000)", "\"result\": \"n\", \"guards\": [\"n <= 1000\"]");
    finish(&client);
}

/* ---- Errors ---- */

static void bad_lines_are_answered_at_once(void **state) {
    (void)state;
    Client client = start(NULL, NULL);
    accepts(&client, "var i < 4");
    refuses(&client, "Max(i,", "");
    refuses(&client, "i +* 2", "");
    refuses(&client, "i + \xFF\xC3", "");
    refuses(&client, "i // 0", "");
    refuses(&client, "# a note\rassume i > 0", "a carriage return");
    holds(ask(&client, "reset%c", 0), "a NUL byte");
    holds(ask(&client, "%c", 0), "a NUL byte");
    gives(&client, "i // 4", "0");
    finish(&client);
}

static void a_failed_premise_is_left_out(void **state) {
    (void)state;
    Client client = start(NULL, NULL);
    accepts(&client, "size n = 4 in 1..8");
    refuses(&client, "size n in 100..", "`n` is already declared");
    refuses(&client, "assume n > 2 and n > 8", "the fact is false");
    refuses(&client, "size m in 5..2", "the range of `m` is empty");
    refuses(&client, "freeze now", "expected the end");
    refuses(&client, "push it", "expected the end");
    refuses(&client, "pop", "there is no scope");
    replies(&client, "bounds n", "\"lo\": 1, \"hi\": 8");
    accepts(&client, "size m in 2..5");
    gives(&client, "guard n > 2", "true");
    finish(&client);
}

static void an_overlong_line_is_refused_and_not_held(void **state) {
    (void)state;
    Client client = start(NULL, NULL);
    accepts(&client, "var i < 4");
    holds(ask(&client, "%-*s\r", 16 * MIB, "i // 4"), "\"result\": \"0\"");
    holds(ask(&client, "%-*s", 16 * MIB + 1, "reset"), "longer than the limit of 16 MiB");
    size_t peak = peak_memory(&client);
    holds(ask(&client, "%*s", 64 * MIB, "i"), "longer than the limit");
    assert_in_range(peak_memory(&client), 0, peak + MIB);
    gives(&client, "i // 4", "0");
    finish(&client);
}

static void limit_growth(const Client *client, size_t bytes) {
    rlim_t limit = memory_of(client, "VmSize:") + bytes;
    assert_int_equal(prlimit(client->pid, RLIMIT_AS, &(struct rlimit){limit, limit}, NULL), 0);
}

static void run_out_of_memory(size_t room) {
    Client client = start(NULL, NULL);
    accepts(&client, "var i < 4");
    limit_growth(&client, room);
    for (int round = 0; round < 3; round++) {
        /* The line itself must fit, and takes up to six times its length as it arrives. */
        for (int i = 0; i < 130000; i++)
            (void)fprintf(client.requests, "a%d + ", i);
        refuses(&client, "1", "out of memory");
        gives(&client, "i // 4", "0");
    }
    finish(&client);
}

/* At some limits the query leaves next to nothing. */
static void a_query_that_runs_out_of_memory_harms_no_other(void **state) {
    (void)state;
    skip_if_sanitized();
    if (getenv("EMULATOR")) /* it has reserved all memory before the limit is set */
        skip();
    for (size_t room = (size_t)10 * MIB; room <= (size_t)13 * MIB; room += MIB / 8)
        run_out_of_memory(room);
}

static void it_ends_quietly_when_the_client_stops_reading(void **state) {
    (void)state;
    char *long_answer = repeat_around("a", "", "", 20000);
    const char *const last_lines[] = {"1", long_answer};
    for (size_t i = 0; i < 2; i++) {
        Client client = start(NULL, NULL);
        accepts(&client, "size n");
        assert_int_equal(fclose(client.answers), 0);
        client.answers = NULL;
        assert_true(fprintf(client.requests, "%s\n", last_lines[i]) > 0 && fflush(client.requests) == 0);
        /* Its input is still open. */
        assert_int_equal(waitid(P_PID, (id_t)client.pid, &(siginfo_t){0}, WEXITED | WNOWAIT), 0);
        finish(&client);
    }
    free(long_answer);
}

/* ---- Memory ---- */

static void distinct_queries_and_scopes_take_bounded_memory(void **state) {
    (void)state;
    skip_if_sanitized();
    Client client = start("--speculate", NULL);
    accepts(&client, "size n = 64 in 1..");
    accepts(&client, "var i < n");
    /* With nothing freed, these take over 300 MiB. */
    int rounds = 20000 * (int)setting("SIZEVARS_TEST_MULTIPLIER", 1);
    for (int k = 2; k < 2 * rounds; k++)
        holds(ask(&client, "(%d*n*a%d + i) // n %% %d", k, k, k), "\"result\": \"0\"");
    for (int k = 2; k < rounds; k++) {
        accepts(&client, "push");
        holds(ask(&client, "var j%d < %d*n", k, k), "\"op\": \"var\"");
        holds(ask(&client, "guard n < %d", 100 + k), "\"guards\"");
        holds(ask(&client, "kernel j%d + %d*n*i", k, k), "\"precomputed\": [\"ps");
        holds(ask(&client, "pop rollback"), "\"op\": \"pop\"");
    }
    assert_in_range(peak_memory(&client), 0, 48 * MIB);
    gives(&client, "prove i < n", "true");
    finish(&client);
}

/* Each step changes the state in a way of its own, or shows it. */
static const char *const story[] = {
    "size n = 64 in 1..",
    "size m = 12 in 1..",
    "size u",
    "var i < n",
    "var j < m",
    "Min(n, 1000) + i",
    "guard m % 4 == 0",
    "assert u > 3",
    "kernel (n + 1)*i + (m + 3)*(n + 2)*j",
    "push",
    "assume n > 10",
    "kernel n*m*i + j",
    "guard m < 100",
    "pop",
    "input x [n, m]",
    "tensor y = view(x, [-1, 8])",
    "push",
    "size q = 5",
    "push",
    "freeze",
    "pop",
    "guard q > 2",
    "guards",
    "ps0 + ps1",
    "layout y",
    "y[i, 3]",
    "Min(n, 2000) + Min(m, 500) + m % 4",
    "recheck n = 2000, m = 12",
    "pop",
    "bounds q",
    "guard n > 10",
    "pop",
};

/* `simplify` skips the rest of a case after a failed `pop`, so the only one comes last. */
static void answers_are_those_of_simplify_across_rebuilds(void **state) {
    (void)state;
    Client client = start("--speculate", NULL);
    char *problem = NULL;
    char *answers = NULL;
    size_t lengths[2];
    FILE *problem_stream = open_memstream(&problem, &lengths[0]);
    FILE *answer_stream = open_memstream(&answers, &lengths[1]);
    for (size_t i = 0; i < sizeof story / sizeof *story; i++) {
        /* A bare acknowledgement has no counterpart there, and nor has that of `assert`. */
        if (strchr(ask(&client, "%s", story[i]), ',') || strstr(client.answer, "\"error\""))
            (void)fputs(strstr(client.answer, "\"assert\"") ? "" : client.answer, answer_stream);
        (void)fprintf(problem_stream, "%s\n", story[i]);
        if (i % 2 == 0) {
            litter(&client);
            for (int k = 0; k < LITTER_LINES; k++)
                (void)fputc('\n', problem_stream);
        }
    }
    assert_int_equal(fclose(problem_stream) | fclose(answer_stream), 0);
    Outcome outcome = command_run(
        (Command){.arguments = ARGUMENTS("simplify", "--json", "--speculate", "-"), .input = problem});
    assert_string_equal(answers, outcome.out);
    outcome_free(&outcome);
    free(problem);
    free(answers);
    finish(&client);
}

static void a_rebuild_keeps_the_names_of_live_sizes(void **state) {
    (void)state;
    Client client = start(NULL, NULL);
    accepts(&client, "size n");
    accepts(&client, "var i < 4");
    accepts(&client, "push");
    replies(&client, "kernel i + 2*n", "[\"ps0 = 2*n\"]");
    accepts(&client, "pop");
    replies(&client, "kernel i + 3*n", "[\"ps1 = 3*n\"]");
    accepts(&client, "push");
    replies(&client, "kernel i + 4*n", "[\"ps2 = 4*n\"]");
    accepts(&client, "pop");
    litter(&client);
    gives(&client, "prove ps1 == 3*n", "true");
    replies(&client, "kernel i + 3*n", "[\"ps1 = 3*n\"]");
    replies(&client, "kernel i + 2*n", "[\"ps0 = 2*n\"]");
    replies(&client, "kernel i + 5*n", "[\"ps3 = 5*n\"]");
    finish(&client);
}

static void a_rebuild_keeps_the_spelling_of_a_declared_name(void **state) {
    (void)state;
    Client client = start(NULL, NULL);
    gives(&client, "L[\"x\"].size(0)", "L['x'].size()[0]");
    accepts(&client, "size L['x'].size(0) = 8");
    replies(&client, "guard L['x'].size()[0] > 4", "[\"L['x'].size()[0] >= 5\"]");
    litter(&client);
    gives(&client, "Max(L['x'].size(0), 5)", "L['x'].size()[0]");
    finish(&client);
}

static void a_guard_from_a_failed_statement_is_taken_back(void **state) {
    (void)state;
    Client client = start(NULL, NULL);
    accepts(&client, "size n = 16 in 1..");
    accepts(&client, "input x [n]");
    replies(&client, "tensor x = view(x, [-1, 8])", "\"error\"");
    litter(&client);
    gives(&client, "n % 8", "n % 8");
    finish(&client);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_statement_has_one_answer),
        cmocka_unit_test(the_last_line_needs_no_line_break),
        cmocka_unit_test(scopes_nest_and_reset_forgets_them),
        cmocka_unit_test(reset_gives_way_to_a_name),
        cmocka_unit_test(options_reach_the_answers),
        cmocka_unit_test(bad_lines_are_answered_at_once),
        cmocka_unit_test(a_failed_premise_is_left_out),
        cmocka_unit_test(an_overlong_line_is_refused_and_not_held),
        cmocka_unit_test(a_query_that_runs_out_of_memory_harms_no_other),
        cmocka_unit_test(it_ends_quietly_when_the_client_stops_reading),
        cmocka_unit_test(distinct_queries_and_scopes_take_bounded_memory),
        cmocka_unit_test(answers_are_those_of_simplify_across_rebuilds),
        cmocka_unit_test(a_rebuild_keeps_the_names_of_live_sizes),
        cmocka_unit_test(a_rebuild_keeps_the_spelling_of_a_declared_name),
        cmocka_unit_test(a_guard_from_a_failed_statement_is_taken_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
