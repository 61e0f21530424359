/* `sizevars schema`: what follows from each of a file's operator schemas. */

#include <getopt.h>
#include <limits.h>
#include <string.h>

#include "diagnostic.h"
#include "job.h"
#include "session.h"

static const char help[] =
    "Usage: sizevars schema [--json] FILE\n"
    "Reads one PyTorch operator schema a line, and prints its kind, its dispatcher signature,\n"
    "its lazy node and its variants. The FILE `-` is standard input.\n\n"
    "Options:\n"
    "  --json      print one JSON object for each schema\n"
    "  -h, --help  show this help\n\n"
    "Example:\n"
    "  echo 'relu(Tensor self) -> Tensor' | sizevars schema -\n";

/* In plain output, a line of its own. Nothing if `value` is NULL. */
static void answer_field(const Output *output, const char *key, const char *value) {
    if (!value)
        return;
    answer_punctuation(output, "\n    ");
    answer_punctuation(output, key);
    answer_punctuation(output, ": ");
    answer_string(output, key, value);
}

static void answer_schema(const Output *output, const Statement *statement, const sv_schema *schema) {
    static const char *const kinds[] = {[SV_SCHEMA_FUNCTIONAL] = "functional",
                                        [SV_SCHEMA_INPLACE] = "inplace",
                                        [SV_SCHEMA_OUT] = "out",
                                        [SV_SCHEMA_MUTABLE] = "mutable"};
    answer_begin(output, statement, "schema");
    answer_string(output, "schema", schema->text);
    answer_field(output, "kind", kinds[schema->kind]);
    answer_field(output, "dispatcher", schema->dispatcher);
    answer_field(output, "lazy_node", schema->lazy_node);
    if (schema->lazy_node) {
        answer_punctuation(output, "\n    lazy_values: ");
        answer_list(output, "lazy_values", schema->lazy_values.items, schema->lazy_values.count);
    }
    answer_field(output, "out_variant", schema->out_variant);
    answer_field(output, "copy_variant", schema->copy_variant);
    answer_end(output);
}

static bool run_line(Session *session, const Statement *line) {
    Job job;
    sv_reset(session->ctx);
    job_start(&job, session->ctx, &session->output, line);
    const sv_schema *schema = line->defect ? NULL : sv_parse_schema(session->ctx, line->text);
    if (schema) {
        answer_schema(&session->output, line, schema);
        return true;
    }
    if (line->defect)
        job_fail(&job, strchr(line->text, '\0'), "%s", line->defect);
    else
        job_fail_in_library(&job, line->text + sv_last_error(session->ctx)->offset);
    answer_error(&session->output, line, job.message);
    diagnose(line, job.blamed, job.message);
    return false;
}

static ExitStatus run_lines(void *is_json, Reader *reader) {
    Session session;
    if (!session_open(&session, (Settings){0}, (Output){.is_json = *(const bool *)is_json}))
        return EXIT_BAD_INPUT;
    bool succeeded = true;
    for (Statement line; !ferror(stdout) && reader_next_unjoined(reader, &line);)
        succeeded &= run_line(&session, &line);
    session_close(&session);

    return succeeded ? EXIT_OK : EXIT_BAD_INPUT;
}

static ExitStatus run_schema(int argc, char **argv) {
    enum { OPTION_JSON = UCHAR_MAX + 1 };
    static const struct option options[] = {
        {"json", no_argument, NULL, OPTION_JSON}, {"help", no_argument, NULL, 'h'}, {0}};
    bool is_json = false;
    for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (code == 'h')
            return fputs(help, stdout) == EOF ? EXIT_BAD_INPUT : EXIT_OK;
        if (code != OPTION_JSON)
            return complain_of_option(code, argv);
        is_json = true;
    }
    if (argc - optind != 1)
        return complain_of_call("schemas are read from one FILE, or from `-` for standard input");
    return with_reader(argv[optind], run_lines, &is_json);
}

const Subcommand schema_subcommand = {"schema", "derive signatures and variants from operator schemas",
                                      run_schema};
