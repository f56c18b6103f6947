#include "xstune/commands.hpp"

#include "ozaki/product.hpp"

namespace xs::apps {

std::vector<Command> commands() {
  std::vector<Command> all;
  for (const Family& family : families()) {
    if (family.tuning && !family.tuning->usual_problems.empty())
      all.push_back(
          {family.name, "Tune " + family.tuning->subject, std::bind_front(family_command, std::cref(family))});
  }
#ifdef XS_HAS_LAYERS
  all.push_back({"offload", "Measure from which size the preloaded BLAS and LAPACK pay", offload_command});
#endif
  all.insert(all.end(),
             {{std::string(ozaki::Products::kName), "Measure where emulated FP64 GEMM is faster", ozaki_command},
              {"results", "List what the tools have recorded", results_command},
              {"compare", "Compare two runs, labels, hosts or devices; fail on a regression", compare_command},
              {"report", "Write one HTML page of charts, or explain a usage profile", report_command},
              {"params", "List the parameters in use, and where they come from", params_command},
              {"reset", "Remove your tuned parameters", reset_command},
              {"export", "Write the tuned parameters to a file", export_command},
              {"import", "Take tuned parameters from a file", import_command},
              {"merge", "Join the results of ranks or machines", merge_command}});
  return all;
}

Exit xstune_command(int argc, char** argv) {
  const std::string_view first = argc > 1 ? argv[1] : "";
  if (first == "--worker") return worker_command(argc - 1, argv + 1);
  for (const Command& command : commands()) {
    if (command.name == first) return command.run(argc - 1, argv + 1);
  }
  return tune_command(argc, argv);
}

}  // namespace xs::apps
