#include <algorithm>

#include "xstune/commands.hpp"

int main(int argc, char** argv) {
  using namespace xs::apps;
  return run_tool("xstune", [&] {
    const std::string_view first = argc > 1 ? argv[1] : "";
    if (first == "--worker") return worker_command(argc - 1, argv + 1);
    const auto* command = std::ranges::find(kCommands, first, &Command::name);
    return command != kCommands.end() ? command->run(argc - 1, argv + 1) : tune_command(argc, argv);
  });
}
