/* `sizevars smt`: each answer as an obligation for an SMT solver. */
#include <stdio.h>

#include "cli.h"

static const char help[] =
    "Usage: sizevars smt [--from LANG] FILE...\n"
    "Writes an SMT-LIB script with one obligation for each answer; `unsat` confirms it.\n"
    "The FILE `-` is standard input.\n\n"
    "Options:\n"
    "  --from LANG  read expressions as python (the default), c, cpp, triton, jax or halide\n"
    "  -h, --help   show this help\n\n"
    "Example:\n"
    "  sizevars smt kernel.szv | cvc5 --lang=smt2 --nl-ext-tplanes\n";

static bool write_obligation(void *user, const sv_claim *claim) {
    Call *call = user;
    char label[256];
    (void)snprintf(label, sizeof label, "%.200s:%zu%s", call->run.file, claim->line,
                   claim->is_open ? ": open" : "");
    const char *script = sv_smt_obligation(call->ctx, label, claim->query, claim->answer, claim->is_guard);
    if (script)
        (void)fputs(script, stdout);
    else
        call->has_failed = complain("%s: %s", label, sv_last_error(call->ctx)->message);
    return true;
}

static void drop_answer(Call *call, const sv_answer *answer) {
    (void)call;
    (void)answer;
}

static ExitStatus run(Call *call) {
    if (!call->path_count)
        return complain_of_call("nothing to read: give a FILE, or `-` for standard input");
    call->run.on_claim = write_obligation;
    call->take_answer = drop_answer;
    return run_files(call);
}

const Subcommand smt_subcommand = {"smt", "write each answer as an obligation for an SMT solver", help, "f",
                                   run};
