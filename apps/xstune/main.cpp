#include <map>

#include "xstune/commands.hpp"

int main(int argc, char** argv) {
  using namespace xs::apps;
  return run_tool("xstune", [&] {
    const std::map<std::string, Exit (*)(int, char**)> commands = {
        {"results", results_command}, {"compare", compare_command}, {"report", report_command},
        {"export", export_command},   {"import", import_command},   {"merge", merge_command},
        {"gemm", gemm_command},       {"ozaki", ozaki_command},     {"--worker", worker_command}};
    const auto command = argc > 1 ? commands.find(argv[1]) : commands.end();
    return command != commands.end() ? command->second(argc - 1, argv + 1) : tune_command(argc, argv);
  });
}
