// Counts the instructions of `simplify` for each class of query, by running this program again under
// callgrind. Unlike times, the counts do not depend on what else the machine does.
#include <cstdio>
#include <fstream>
#include <map>

#include "contender.h"

namespace bench {
namespace {

constexpr const char *CLASSES[] = {"no division", "constants only", "sizes, no facts", "sizes and facts"};

constexpr struct {
    const char *name;
    Outcome (*run)(const Problem &);
} COUNTED[] = {{"sizevars", run_sizevars}, {"Halide", run_halide}};

size_t class_of(sv_context *ctx, const Query &query) {
    Problem problem = parse(ctx, query);
    sv_cost cost{};
    if (sv_cost_of(ctx, &problem.query, 1, &cost) == SV_OK && cost.hard == 0)
        return 0;
    bool has_size = false, has_fact = false;
    for (const Step &step : problem.setup) {
        has_fact |= step.fact != nullptr;
        has_size |= !step.fact && step.declaration.kind == SV_SIZE_SYMBOL;
    }
    return has_size ? 2 + has_fact : 1;
}

// Callgrind writes one part for each request, with its label.
std::map<std::string, double> read_counts(const std::string &path) {
    const std::string labelled = "desc: Trigger: Client Request: ", summed = "totals: ";
    std::map<std::string, double> counts;
    std::ifstream file(path);
    for (std::string line, label; std::getline(file, line);) {
        if (line.rfind("desc: Trigger", 0) == 0)
            label = line.rfind(labelled, 0) == 0 ? line.substr(labelled.size()) : "";
        else if (line.rfind(summed, 0) == 0)
            counts[label] += std::stod(line.substr(summed.size()));
    }
    return counts;
}

std::vector<std::vector<Query>> by_class(sv_context *ctx, const std::vector<Query> &queries) {
    std::vector<std::vector<Query>> classes(std::size(CLASSES));
    for (const Query &query : queries)
        if (query.task == Task::Simplify)
            classes[class_of(ctx, query)].push_back(query);
    return classes;
}

} // namespace

void run_for_counting(const std::vector<Query> &queries, size_t tool_count) {
    Context ctx = new_context();
    auto classes = by_class(ctx.get(), queries);
    for (size_t tool = 0; tool < std::min(tool_count, std::size(COUNTED)); tool++) {
        for (size_t kind = 0; kind < classes.size(); kind++) {
            for (const Query &query : classes[kind])
                COUNTED[tool].run(parse(ctx.get(), query));
            std::string label = COUNTED[tool].name + std::string(CLASSES[kind]);
            CALLGRIND_DUMP_STATS_AT(label.c_str());
        }
    }
}

void print_instructions(const std::vector<Query> &queries, std::vector<std::string> command) {
    std::string profile = command[0] + ".callgrind";
    command.insert(command.begin() + 1, "--count");
    command.insert(command.begin(), {"valgrind", "-q", "--tool=callgrind", "--collect-atstart=no",
                                     "--combine-dumps=yes", "--callgrind-out-file=" + profile});
    run_program(command);
    std::map<std::string, double> counts = read_counts(profile);
    auto classes = by_class(new_context().get(), queries);
    std::printf("\n%-18s %8s %10s %10s %7s   thousands of instructions a query\n", "simplify", "queries",
                "sizevars", "Halide", "ratio");
    double all[2] = {};
    size_t total = 0;
    auto print_row = [](const char *name, size_t count, const double *sums) {
        if (count > 0)
            std::printf("%-18s %8zu %10.1f %10.1f %7.2f\n", name, count, sums[0] / 1000 / double(count),
                        sums[1] / 1000 / double(count), sums[0] / sums[1]);
    };
    for (size_t kind = 0; kind < classes.size(); kind++) {
        double sums[2];
        for (size_t tool = 0; tool < 2; tool++)
            all[tool] += sums[tool] = counts[COUNTED[tool].name + std::string(CLASSES[kind])];
        total += classes[kind].size();
        print_row(CLASSES[kind], classes[kind].size(), sums);
    }
    print_row("all", total, all);
}

} // namespace bench
