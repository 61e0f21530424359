/* The command, run as a user runs it. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/check.h"
#include "support/command.h"
#include "support/repeat.h"

#define CALL(...) ((Command){.arguments = ARGUMENTS(__VA_ARGS__)})
#define PLAIN(text) ((Command){.arguments = ARGUMENTS("simplify", "-"), .input = (text)})
#define JSON(text) ((Command){.arguments = ARGUMENTS("simplify", "--json", "-"), .input = (text)})
#define BYTES(text)                                                                                          \
    ((Command){.arguments = ARGUMENTS("simplify", "-"), .input = (text), .input_length = sizeof(text) - 1})

/* Standard output is exactly `out`. Standard error holds `err`, and is empty if `err` is. */
static void check(Caller caller, Command command, int status, const char *out, const char *err) {
    Outcome outcome = command_run(command);
    bool is_right = outcome.status == status && strcmp(outcome.out, out) == 0 &&
                    (*err ? strstr(outcome.err, err) != NULL : !*outcome.err);
    if (!is_right)
        print_error("status %d\nstdout: %.400s\nstderr: %.400s\n", outcome.status, outcome.out, outcome.err);
    outcome_free(&outcome);
    if (!is_right)
        _fail(caller.file, caller.line);
}

#define answers(command, out) check(HERE, command, 0, out, "")
#define fails(command, out, err) check(HERE, command, 1, out, err)
#define is_wrong_call(command, err) check(HERE, command, 2, "", err)

static void queries_are_answered_one_a_line(void **state) {
    (void)state;
    answers(PLAIN("size n = 64 in 2..\nvar i < 32*n\ni % 32 + 32*(i // 32)\nsimplify n - n\n"), "i\n0\n");
    answers(PLAIN("size n\nprove n >= 0\nprove n < 0\nprove n > 0\n"), "true\nfalse\nunknown\n");
    answers(PLAIN("size n\nint k in -8..8\nbounds n\nbounds -n\nbounds k\nbounds free\n"),
            "0..\n..0\n-8..8\n..\n");
    answers(PLAIN(""), "");
}

static void json_has_the_line_and_the_operation(void **state) {
    (void)state;
    answers(JSON("size n\n\n(n +\n n)\nprove n >= 0\nbounds n + 2**64\n"),
            "{\"line\": 3, \"op\": \"simplify\", \"result\": \"2*n\"}\n"
            "{\"line\": 5, \"op\": \"prove\", \"result\": \"true\"}\n"
            "{\"line\": 6, \"op\": \"bounds\", \"lo\": 18446744073709551616, \"hi\": null}\n");
    fails(JSON("a \"\n"), "{\"line\": 1, \"error\": \"unexpected character `\\\"`\"}\n", "<stdin>:1:3: ");
}

static void declarations_take_every_form(void **state) {
    (void)state;
    answers(PLAIN("size a in ..8\nint b in ..-1\nsize c=4 in 1 .. 0x10 # (\nint d in ..\n"
                  "bounds a\nbounds b\nbounds c\nbounds d\n"),
            "0..8\n..-1\n1..16\n..\n");
    answers(PLAIN("int a in 0..100000000000000000000\nbounds a\n"), "0..100000000000000000000\n");
    answers(PLAIN("size n\nassume(n >= 4)\nvar i<(n -\n n + 3)\nbounds(i)\nbounds n\n"), "0..2\n4..\n");
}

static void keywords_are_reserved_only_as_the_first_word(void **state) {
    (void)state;
    answers(PLAIN("size size in 1..2\nbounds size\nsizes\nint_0\n(0 +\n case\n)\n"),
            "1..2\nsizes\nint_0\ncase\n");
}

static void a_case_forgets_everything(void **state) {
    (void)state;
    answers(PLAIN("size n in 1..4\ncase any (label / at all\nbounds n\ncase\nsize n\nbounds n\n"),
            "..\n0..\n");
}

static void text_arguments_are_one_problem(void **state) {
    (void)state;
    answers(CALL("simplify", "-e", "var i < 4; i // 4\nbounds i # a; b", "-e", "-i % 1"), "0\n0..3\n0\n");
    fails(CALL("simplify", "-e", "1;a / b"), "1\n", "<-e>:2:3: ");
}

static void files_read_the_same_however_saved(void **state) {
    (void)state;
    const char *out = "{\"line\": 3, \"op\": \"simplify\", \"result\": \"0\"}\n";
    answers(JSON("var i < 4\r\n\r\n(i //\r\n 4)\r\n"), out);
    answers(JSON("var i < 4\r# note\r(i //\r 4)\r"), out);
    answers(JSON("\xEF\xBB\xBFvar i < 4\n# caf\xE9\n(i // # )\n\n4)"), out);
    answers(JSON("\tvar\ti\t<\t4\t\n \t\n  i // 4  "), out);
}

static void bytes_that_are_not_text_are_named(void **state) {
    (void)state;
    fails(BYTES("\xFF\xFEx\0\n\0"), "", "<stdin>:1:1: the file is in UTF-16");
    fails(BYTES("\0x\0\n"), "", "<stdin>:1:1: the file is in UTF-16");
    fails(BYTES("1\na\0 + b\n2\n"), "1\n2\n", "<stdin>:2:2: a NUL byte");
    fails(PLAIN("a + \xE9\x1B\n"), "", "outside a comment\na + ??\n    ^\n");
    fails(PLAIN("size caf\xC3\xA9\n"), "", "<stdin>:1:9: a non-ASCII character");
}

static void errors_show_the_line_and_a_caret(void **state) {
    (void)state;
    fails(PLAIN("1\n\tMax(a,\n\t\tb / 2)\n2\n"), "1\n2\n",
          "<stdin>:3:5: `/` is not an integer operation; write `//` to divide and round down\n"
          "\t\tb / 2)\n\t\t  ^\n");
    fails(PLAIN("size n\nprove 1 < (2 +\n  n // (n - n))\n3\n"), "3\n", "<stdin>:3:");
    fails(PLAIN("prove\n"), "", "<stdin>:1:6: expected an expression\nprove\n     ^\n");
    fails(PLAIN("asume n > 0\n"), "", "starts with one of: case size var int assume");
}

static void a_long_line_is_shown_around_the_caret(void **state) {
    (void)state;
    char *input = repeat_around("a + ", "b / c", " + d", 10000);
    Outcome outcome = command_run(PLAIN(input));
    assert_non_null(strstr(outcome.err, "<stdin>:1:40003: "));
    const char *line = strchr(outcome.err, '\n') + 1;
    const char *carets = strchr(line, '\n') + 1;
    assert_true(strlen(line) < 300);
    assert_int_equal(line[strcspn(carets, "^")], '/');
    outcome_free(&outcome);
    free(input);
}

static void bad_declarations_are_placed(void **state) {
    (void)state;
    fails(PLAIN("size n in 5..2\n"), "", "<stdin>:1:11: ");
    fails(PLAIN("size n = 1 in 2..\n"), "", "<stdin>:1:10: ");
    fails(PLAIN("size n\nint n\n"), "", "<stdin>:2:5: ");
    fails(PLAIN("size n\nassume n < 0\n"), "", "<stdin>:2:8: ");
    fails(PLAIN("size and\n"), "", "<stdin>:1:6: ");
    fails(PLAIN("size\n"), "", "<stdin>:1:5: expected a name");
    fails(PLAIN("size n = 1.5\n"), "", "<stdin>:1:10: only integers");
    fails(PLAIN("size n in 0..m\n"), "", "<stdin>:1:14: expected an integer literal");
    fails(PLAIN("size n in 0..2**8\n"), "", "<stdin>:1:15: expected `size NAME");
    fails(PLAIN("size n in 4\n"), "", "<stdin>:1:12: expected `..`");
    fails(PLAIN("int k = 4\n"), "", "<stdin>:1:7: expected `int NAME");
    fails(PLAIN("var i <= 4\n"), "", "<stdin>:1:7: expected `<`");
    fails(PLAIN("var i < a < b\n"), "", "<stdin>:1:9: the extent is a condition");
}

static void a_failed_premise_skips_its_case(void **state) {
    (void)state;
    fails(PLAIN("1\nassume 1 < 0\n2\n3\ncase next\n4\n"), "1\n4\n",
          "<stdin>:3: note: the rest of this case is skipped");
}

static void an_unclosed_bracket_loses_no_other_answer(void **state) {
    (void)state;
    fails(PLAIN("Max(1,\n  2\n3\n(4 +\n5)\n"), "3\n9\n", "<stdin>:1:4: this `(` is never closed");
    fails(PLAIN("(1\n  case next\n2\n3)\n"), "2\n", "<stdin>:1:1: this `(` is never closed");
    char *input = repeat_around("(\n", "7\n", "", 30000);
    fails(PLAIN(input), "7\n", "<stdin>:30000:1: ");
    free(input);
}

static void answers_and_errors_keep_their_order(void **state) {
    (void)state;
    Command command = PLAIN("1\n$\n2\n");
    command.merges_errors = true;
    fails(command, "1\n<stdin>:2:1: unexpected character `$`\n$\n^\n2\n", "");
}

static void each_file_is_a_problem_and_is_named(void **state) {
    (void)state;
    char path[] = "/tmp/sizevars \"\xC3\xA9\xFF\t XXXXXX";
    int file = mkstemp(path);
    assert_true(dprintf(file, "size n\nbounds n\n") > 0);
    close(file);
    Command command = CALL("simplify", path, "-", "--json");
    command.input = "bounds n\n";
    char out[256];
    (void)snprintf(out, sizeof out,
                   "{\"line\": 2, \"file\": \"/tmp/sizevars \\\"\xC3\xA9\\ufffd\\u0009%s\", \"op\": "
                   "\"bounds\", \"lo\": 0, \"hi\": null}\n"
                   "{\"line\": 1, \"file\": \"<stdin>\", \"op\": \"bounds\", \"lo\": null, \"hi\": null}\n",
                   strrchr(path, ' '));
    answers(command, out);
    fails(CALL("simplify", "no-such-file.szv", path), "0..\n", "cannot read no-such-file.szv: No such file");
    fails(CALL("simplify", ".", path), "0..\n", "cannot read .: Is a directory");
    unlink(path);
}

static void names_from_guard_logs_are_declared_like_any_other(void **state) {
    (void)state;
    answers(
        JSON("size L['x'].size()[0] = 8 in 2..\nvar L[ \"a b\" ]<L['x'].size()[0]\nint k.item() in ..3 # [\n"
             "L['a b'] % L['x'].size(0)\nbounds k.item()\nrecheck L['x'].size()[0]=1\nlanes 2 L['a b'] L['a "
             "b']\n"),
        "{\"line\": 4, \"op\": \"simplify\", \"result\": \"L['a b']\"}\n"
        "{\"line\": 5, \"op\": \"bounds\", \"lo\": null, \"hi\": 3}\n"
        "{\"line\": 6, \"op\": \"recheck\", \"result\": \"false\", \"failed\": [\"L['x'].size()[0] >= 2\", "
        "\"<stdin>:1\"]}\n"
        "{\"line\": 7, \"op\": \"lanes\", \"result\": \"contiguous\"}\n");
    answers(PLAIN("size L['n']\ninput x[L['n'], 4]\ntensor y = view(x, [L['n']*4])\n"), "y [4*L['n']]\n");
    answers(PLAIN("var i < 8\nlanes 4 i(i + 1)\n"), "contiguous\n");
    fails(PLAIN("size n\ninput x [4]\nint x[k]\n"), "", "<stdin>:3:5: expected a name");
    fails(PLAIN("size L['x'].size()[n]\n"), "", "<stdin>:1:20: a subscript in a name");
}

static void a_keyword_may_start_a_name_from_a_guard_log(void **state) {
    (void)state;
    answers(
        PLAIN("size input.size(0)\ninput.size(0) >= 0\nsize['a'] * 0\npop.k\ncase.2\nbounds input.size(0)\n"),
        "True\n0\npop.k\n..\n");
}

/* The parser refuses these keys, and must get each of them whole to say so. */
static void a_quoted_key_ends_no_statement_and_opens_no_bracket(void **state) {
    (void)state;
    fails(PLAIN("L['(']\n1\nL[')']\n"), "1\n", "<stdin>:3:4: expected the closing quote");
    fails(PLAIN("(L['#'] +\n1)\n2\n"), "2\n", "<stdin>:1:5: expected the closing quote");
    fails(CALL("simplify", "-e", "L[';1;']; 2"), "2\n", "<-e>:1:4: expected the closing quote");
    answers(CALL("simplify", "-e", "case n's; 1; case m's"), "1\n");
}

static Command reading(const char *const *arguments, const char *input) {
    return (Command){.arguments = arguments, .input = input};
}

static void code_is_read_in_the_language_given(void **state) {
    (void)state;
    answers(CALL("simplify", "--from", "cpp", "-e", "-7 / 2; case; -7 % 2; int k in -8..-1; bounds k / 2"),
            "-3\n-1\n-4..0\n");
    answers(CALL("simplify", "--from", "triton", "-e", "-7 // 2"), "-3\n");
    answers(CALL("simplify", "--from", "python", "-e", "-7 // 2"), "-4\n");
    answers(CALL("simplify", "-e", "int(-7/2)"), "-3\n");
    answers(reading(ARGUMENTS("simplify", "--from", "c", "-"), "std::min<int64_t>({4L,\n3L}\n)\n"), "3\n");
    fails(PLAIN("{1 +\n2\n}\n3\n"), "3\n", "<stdin>:1:1: ");
    answers(reading(ARGUMENTS("fuzz", "--from", "cpp", "-"),
                    "int k in -9..9\n(k / 2)*2 + k % 2 + c10::div_mod(k, 3L)\n"),
            "# answers of sizevars sampled: 1, wrong: 0\n# 0 proved, 0 refuted, 0 open\n");
    is_wrong_call(CALL("simplify", "--from", "rust", "-"), "unknown language `rust`");
    is_wrong_call(CALL("fuzz", "--from", "cpp"), "--from is for a FILE");
    is_wrong_call(CALL("serve", "problem.szv"), "takes no FILE");
}

/* The two of a pair say the same. */
static void obligations_and_prologues_take_the_language_too(void **state) {
    (void)state;
    const Command pairs[][2] = {
        {reading(ARGUMENTS("smt", "--from", "cpp", "-"), "c10::div_floor_integer(k, 2) + true\n"),
         reading(ARGUMENTS("smt", "-"), "k // 2 + True\n")},
        {reading(ARGUMENTS("prologue", "--lang", "c", "--from", "c", "-"), "input x [true + 2]\n"),
         reading(ARGUMENTS("prologue", "--lang", "c", "-"), "input x [True + 2]\n")},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        Outcome expected = command_run(pairs[i][1]);
        answers(pairs[i][0], expected.out);
        outcome_free(&expected);
    }
}

static void a_failed_write_is_reported(void **state) {
    (void)state;
    for (size_t count = 1; count <= 100000; count *= 100000) {
        char *input = repeat_around("a\n", "", "", count);
        Command command = PLAIN(input);
        command.output_path = "/dev/full";
        fails(command, "", "cannot write the output: No space left");
        free(input);
    }
}

static void wrong_calls_exit_with_2(void **state) {
    (void)state;
    is_wrong_call(CALL(NULL), "no command");
    is_wrong_call(CALL("simplfy"), "unknown command `simplfy`");
    is_wrong_call(CALL("simplify"), "nothing to simplify");
    is_wrong_call(CALL("simplify", "--jsno", "-"), "unknown option `--jsno`");
    is_wrong_call(CALL("simplify", "-xy"), "unknown option `-x`");
    is_wrong_call(CALL("simplify", "-e"), "`-e` needs a value");
    is_wrong_call(CALL("simplify", "-e", "a", "+", "b"), "not both");
}

static void help_and_version_go_to_standard_output(void **state) {
    (void)state;
    answers(CALL("--version"), "sizevars " SV_VERSION "\n");
    const Command calls[] = {CALL("--help"), CALL("simplify", "-h")};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        Outcome outcome = command_run(calls[i]);
        assert_int_equal(outcome.status, 0);
        assert_non_null(strstr(outcome.out, "Examples:\n  sizevars simplify -e"));
        outcome_free(&outcome);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_are_answered_one_a_line),
        cmocka_unit_test(json_has_the_line_and_the_operation),
        cmocka_unit_test(declarations_take_every_form),
        cmocka_unit_test(keywords_are_reserved_only_as_the_first_word),
        cmocka_unit_test(a_case_forgets_everything),
        cmocka_unit_test(text_arguments_are_one_problem),
        cmocka_unit_test(files_read_the_same_however_saved),
        cmocka_unit_test(bytes_that_are_not_text_are_named),
        cmocka_unit_test(errors_show_the_line_and_a_caret),
        cmocka_unit_test(a_long_line_is_shown_around_the_caret),
        cmocka_unit_test(bad_declarations_are_placed),
        cmocka_unit_test(a_failed_premise_skips_its_case),
        cmocka_unit_test(an_unclosed_bracket_loses_no_other_answer),
        cmocka_unit_test(answers_and_errors_keep_their_order),
        cmocka_unit_test(each_file_is_a_problem_and_is_named),
        cmocka_unit_test(names_from_guard_logs_are_declared_like_any_other),
        cmocka_unit_test(a_keyword_may_start_a_name_from_a_guard_log),
        cmocka_unit_test(a_quoted_key_ends_no_statement_and_opens_no_bracket),
        cmocka_unit_test(code_is_read_in_the_language_given),
        cmocka_unit_test(obligations_and_prologues_take_the_language_too),
        cmocka_unit_test(a_failed_write_is_reported),
        cmocka_unit_test(wrong_calls_exit_with_2),
        cmocka_unit_test(help_and_version_go_to_standard_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
