// xstune's commands. Each reads the arguments that follow its name.
#pragma once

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

}  // namespace xs::apps
