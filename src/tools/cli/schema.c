/* `sizevars schema`: what follows from each of a file's operator schemas. */
#include "cli.h"

static const char help[] =
    "Usage: sizevars schema [--json] FILE\n"
    "Reads one PyTorch operator schema a line, and prints its kind, its dispatcher signature,\n"
    "its lazy node and its variants. The FILE `-` is standard input.\n\n"
    "Options:\n"
    "  --json      print one JSON object for each schema\n"
    "  -h, --help  show this help\n\n"
    "Example:\n"
    "  echo 'relu(Tensor self) -> Tensor' | sizevars schema -\n";

static ExitStatus run(Call *call) {
    if (call->path_count != 1)
        return complain_of_call("schemas are read from one FILE, or from `-` for standard input");
    call->run.keyword = "schema";
    return run_files(call);
}

const Subcommand schema_subcommand = {"schema", "derive signatures and variants from operator schemas", help,
                                      "j", run};
