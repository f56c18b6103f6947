// xstune's commands. Each reads the arguments that follow its name.
#pragma once

#include <array>
#include <string_view>

#include "cli/tool.hpp"

namespace xs::apps {

Exit tune_command(int argc, char** argv);
Exit gemm_command(int argc, char** argv);
Exit worker_command(int argc, char** argv);
Exit ozaki_command(int argc, char** argv);
Exit results_command(int argc, char** argv);
Exit compare_command(int argc, char** argv);
Exit report_command(int argc, char** argv);
Exit export_command(int argc, char** argv);
Exit import_command(int argc, char** argv);
Exit merge_command(int argc, char** argv);

struct Command {
  std::string_view name;
  const char* summary;
  Exit (*run)(int argc, char** argv);
};

// Without one of these names in front, the arguments go to tune_command.
inline constexpr auto kCommands = std::to_array<Command>({
    {"gemm", "Tune the dense matrix product", gemm_command},
    {"ozaki", "Measure where emulated FP64 GEMM is faster", ozaki_command},
    {"results", "List what the tools have recorded", results_command},
    {"compare", "Compare two runs or devices", compare_command},
    {"report", "Write one HTML page of charts", report_command},
    {"export", "Write the tuned parameters to a file", export_command},
    {"import", "Take tuned parameters from a file", import_command},
    {"merge", "Join the results of ranks or machines", merge_command},
});

}  // namespace xs::apps
