// xstune's commands. Each reads the arguments that follow its name.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cases/registry.hpp"
#include "cli/tool.hpp"

namespace xs::apps {

Exit tune_command(int argc, char** argv);
Exit family_command(const Family& family, int argc, char** argv);
Exit worker_command(int argc, char** argv);
Exit ozaki_command(int argc, char** argv);
Exit offload_command(int argc, char** argv);
Exit results_command(int argc, char** argv);
Exit compare_command(int argc, char** argv);
Exit report_command(int argc, char** argv);
Exit params_command(int argc, char** argv);
Exit reset_command(int argc, char** argv);
Exit export_command(int argc, char** argv);
Exit import_command(int argc, char** argv);
Exit merge_command(int argc, char** argv);

struct Command {
  std::string name, summary;
  std::function<Exit(int argc, char** argv)> run;
};

// Without one of these names in front, the arguments go to tune_command.
std::vector<Command> commands();

// All of xstune, for its main() and for the tests, whose registry has one more family.
Exit xstune_command(int argc, char** argv);

}  // namespace xs::apps
