// Runs the tools side by side and prints the figures.
#include <fcntl.h>
#include <getopt.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
#include <numeric>
#include <set>
#include <stdexcept>

#include "contender.h"

namespace bench {
namespace {

constexpr char USAGE[] = R"(usage: bench [OPTION]... FILE...
Times the simplify, prove and check queries of problem files. Each time is the best of the repeats.

  --repeats=N     passes over the queries (default 5)
  --alone         run sizevars without its peers, as for perf
  --interleave    change tools after each query, and not after each pass
  --plot=PATH     draw time against hard operations left, as SVG
  --slowest=N     list the N queries that take sizevars longest
  --command=PATH  also time `PATH simplify FILE...`, less its start-up
  --width-32      say that the queries fit in 32 bits
  --only=PART     print just `times`, `instructions` or `growth`
  --count         run the simplify queries once, by class, for callgrind
)";

enum Tool { SIZEVARS, HALIDE, ISL, Z3, TOOL_COUNT };

constexpr struct {
    const char *name;
    Outcome (*run)(const Problem &);
} TOOLS[TOOL_COUNT] = {{"sizevars", run_sizevars}, {"Halide", run_halide}, {"isl", run_isl}, {"z3", run_z3}};

struct Options {
    int repeats = 5, tool_count = TOOL_COUNT, slowest = 0;
    bool interleaves = false, counts = false;
    sv_index_width width = SV_WIDTH_OF_QUERY;
    std::string command, plot, only;
    std::vector<std::string> paths;
};

struct Record {
    Query query;
    std::array<Outcome, TOOL_COUNT> best;
};

struct Summary {
    size_t count = 0, left = 0;
    double median = 0, p99 = 0, total = 0;
};

// Claims go to z3, and the other queries to Halide and isl.
void measure(sv_context *ctx, Record &record, int tool) try {
    if (tool != SIZEVARS && (tool == Z3) != (record.query.task == Task::Check))
        return;
    Outcome outcome = TOOLS[tool].run(parse(ctx, record.query)), &best = record.best[tool];
    if (outcome && (!best || outcome->microseconds < best->microseconds))
        best = outcome;
} catch (const std::runtime_error &error) {
    throw std::runtime_error(record.query.path + ":" + std::to_string(record.query.line) + ": " +
                             error.what());
}

// A query's repeats are a whole pass apart, and each starts from an empty context. The tools take turns, so
// they share whatever else slows the machine: a pass at a time, or a query at a time, which also empties the
// processor's caches between two queries of one tool.
void measure_all(std::vector<Record> &records, const Options &options) {
    Context ctx = new_context();
    size_t batch = options.interleaves ? 1 : records.size();
    for (int pass = 0; pass < options.repeats; pass++)
        for (size_t first = 0; first < records.size(); first += batch)
            for (int turn = 0; turn < options.tool_count; turn++)
                for (size_t i = first; i < first + batch; i++)
                    measure(ctx.get(), records[i], (pass + turn) % options.tool_count);
}

// The figures of `tool` on the queries that `peer` answers.
Summary summarise(const std::vector<Record> &records, int tool, int peer) {
    Summary summary;
    std::vector<double> times;
    for (const Record &record : records) {
        if (record.best[tool] && record.best[peer]) {
            times.push_back(record.best[tool]->microseconds);
            summary.left += record.best[tool]->left;
        }
    }
    if (times.empty())
        return summary;
    std::sort(times.begin(), times.end());
    summary.count = times.size();
    summary.median = times[times.size() / 2];
    summary.p99 = times[size_t(std::ceil(0.99 * double(times.size()))) - 1];
    summary.total = std::accumulate(times.begin(), times.end(), 0.0);
    return summary;
}

void print_table(const std::vector<Record> &records, Task task) {
    bool is_proof = task != Task::Simplify;
    std::printf("\n%-9s %8s %10s %10s %10s %10s   sizevars on the same queries\n",
                task == Task::Check ? "check"
                : is_proof          ? "prove"
                                    : "simplify",
                "queries", "median us", "p99 us", "total ms", is_proof ? "undecided" : "hard left");
    for (int tool = 0; tool < TOOL_COUNT; tool++) {
        Summary own = summarise(records, tool, tool), ours = summarise(records, SIZEVARS, tool);
        if (own.count == 0)
            continue;
        std::printf("%-9s %8zu %10.2f %10.1f %10.2f %10zu", TOOLS[tool].name, own.count, own.median, own.p99,
                    own.total / 1000, own.left);
        if (tool != SIZEVARS)
            std::printf("   median %.3fx, total %.3fx, %zu left", ours.median / own.median,
                        ours.total / own.total, ours.left);
        std::printf("\n");
    }
}

// Mean time against the share of hard operations left, on the queries that all the tools can state.
void write_plot(const std::vector<Record> &records, const std::string &path) {
    std::unique_ptr<FILE, int (*)(FILE *)> out(std::fopen(path.c_str(), "w"), std::fclose);
    if (!out)
        throw std::runtime_error("cannot write " + path);
    std::vector<Record> common;
    std::copy_if(records.begin(), records.end(), std::back_inserter(common),
                 [](auto &r) { return r.best[HALIDE] && r.best[ISL]; });
    auto x_of = [](double microseconds) { return 70 + 130 * std::log10(microseconds); };
    auto y_of = [](double left) { return 270 - 100 * left; };
    std::fputs(
        "<svg xmlns='http://www.w3.org/2000/svg' width='620' height='330' font-family='sans-serif' "
        "font-size='13'>\n"
        "<rect width='620' height='330' fill='white'/><path d='M70 15V270H600' fill='none' stroke='black'/>\n"
        "<text x='335' y='315' text-anchor='middle'>mean time a query, microseconds</text>\n"
        "<text transform='translate(20 145) rotate(-90)' text-anchor='middle'>hard operations left a "
        "query</text>\n",
        out.get());
    for (int tick = 1; tick <= 10000; tick *= 10)
        std::fprintf(out.get(), "<text x='%.0f' y='290' text-anchor='middle'>%d</text>\n", x_of(tick), tick);
    for (int tick = 0; tick <= 2; tick++)
        std::fprintf(out.get(), "<text x='60' y='%.0f' text-anchor='end'>%d</text>\n", y_of(tick) + 4, tick);
    for (int tool = 0; tool < TOOL_COUNT && !common.empty(); tool++) {
        Summary summary = summarise(common, tool, tool);
        double x = x_of(summary.total / double(summary.count)),
               y = y_of(double(summary.left) / double(summary.count));
        std::fprintf(out.get(), "<circle cx='%.0f' cy='%.0f' r='5'/><text x='%.0f' y='%.0f'>%s</text>\n", x,
                     y, x + 9, y + 4, TOOLS[tool].name);
    }
    std::fputs("</svg>\n", out.get());
}

void run_command(const Options &options, const std::set<std::string> &paths) {
    std::vector<std::string> command = {options.command, "simplify"};
    if (options.width == SV_WIDTH_32)
        command.emplace_back("--width=32");
    command.insert(command.end(), paths.begin(), paths.end());
    run_program(command);
}

// Start-up is the time that the command takes on an empty file.
void print_command_time(const std::vector<Record> &records, const Options &options) {
    std::set<std::string> paths;
    for (const Record &record : records)
        paths.insert(record.query.path);
    double whole = INFINITY, start_up = INFINITY;
    for (int pass = 0; pass < 3 * options.repeats; pass++) {
        whole = std::min(whole, microseconds_for([&] { run_command(options, paths); }));
        start_up = std::min(start_up, microseconds_for([&] { run_command(options, {"/dev/null"}); }));
    }
    std::printf("The whole command on these files: %.2f ms after %.2f ms of start-up",
                (whole - start_up) / 1000, start_up / 1000);
    if (Summary halide = summarise(records, HALIDE, HALIDE); halide.count > 0)
        std::printf(", %.3fx Halide's total", (whole - start_up) / halide.total);
    std::printf("\n");
}

void print_slowest(std::vector<Record> records, size_t count) {
    auto time = [](const Record &record) { return record.best[SIZEVARS]->microseconds; };
    std::sort(records.begin(), records.end(), [&](auto &a, auto &b) { return time(a) > time(b); });
    records.resize(std::min(count, records.size()));
    for (const Record &record : records)
        std::printf("%10.1f us  %s:%d  %.100s\n", time(record), record.query.path.c_str(), record.query.line,
                    record.query.text.c_str());
}

void run_task(const std::vector<Query> &queries, Task task, const Options &options) {
    std::vector<Record> records;
    for (const Query &query : queries)
        if (query.task == task)
            records.push_back({query, {}});
    if (records.empty())
        return;
    measure_all(records, options);
    print_table(records, task);
    if (!options.plot.empty() && task == Task::Simplify)
        write_plot(records, options.plot);
    if (!options.command.empty())
        print_command_time(records, options);
    print_slowest(records, size_t(options.slowest));
}

bool read_options(int argc, char **argv, Options &options) {
    static const option known[] = {{"repeats", required_argument, nullptr, 'r'},
                                   {"alone", no_argument, nullptr, 'a'},
                                   {"slowest", required_argument, nullptr, 's'},
                                   {"command", required_argument, nullptr, 'c'},
                                   {"interleave", no_argument, nullptr, 'i'},
                                   {"plot", required_argument, nullptr, 'p'},
                                   {"width-32", no_argument, nullptr, 'w'},
                                   {"only", required_argument, nullptr, 'o'},
                                   {"count", no_argument, nullptr, 'n'},
                                   {"help", no_argument, nullptr, 'h'},
                                   {}};
    for (int letter = 0; (letter = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
        switch (letter) {
        case 'r': options.repeats = std::atoi(optarg); break;
        case 'a': options.tool_count = 1; break;
        case 'i': options.interleaves = true; break;
        case 'p': options.plot = optarg; break;
        case 's': options.slowest = std::atoi(optarg); break;
        case 'c': options.command = optarg; break;
        case 'w': options.width = SV_WIDTH_32; break;
        case 'o': options.only = optarg; break;
        case 'n': options.counts = true; break;
        case 'h': std::fputs(USAGE, stdout); std::exit(0);
        default: return false;
        }
    }
    options.paths.assign(argv + optind, argv + argc);
    return !options.paths.empty() && options.repeats > 0 && options.slowest >= 0;
}

} // namespace

void run_program(const std::vector<std::string> &command) {
    std::vector<const char *> arguments;
    for (const std::string &word : command)
        arguments.push_back(word.c_str());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status =
        posix_spawnp(&child, arguments[0], &actions, nullptr, const_cast<char **>(arguments.data()), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0 || waitpid(child, &status, 0) != child || status != 0)
        throw std::runtime_error(command[0] + " failed");
}

} // namespace bench

int main(int argc, char **argv) try {
    bench::Options options;
    if (!bench::read_options(argc, argv, options)) {
        std::fputs(bench::USAGE, stderr);
        return 2;
    }
    std::vector<bench::Query> queries;
    for (const std::string &path : options.paths)
        for (bench::Query &query : bench::read_queries(path))
            queries.emplace_back(std::move(query)).width = options.width;
    if (options.counts) {
        bench::run_for_counting(queries, size_t(options.tool_count));
        return 0;
    }
    auto prints = [&](const char *part) { return options.only.empty() || options.only == part; };
    for (bench::Task task : {bench::Task::Simplify, bench::Task::Prove, bench::Task::Check})
        if (prints("times"))
            bench::run_task(queries, task, options);
    if (options.tool_count > 1 && prints("instructions"))
        bench::print_instructions(queries, {argv, argv + argc});
    if (options.tool_count > 1 && prints("growth"))
        bench::print_growth(options.repeats);
    return 0;
} catch (const std::runtime_error &error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
}
