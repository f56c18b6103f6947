#include <map>

#include "cases/registry.hpp"
#include "cli/report.hpp"
#include "cli/tool.hpp"
#include "results/benchmark_rows.hpp"
#include "results/recorder.hpp"
#include "runtime/runtime.hpp"
#include "xsblas/jobs.hpp"

namespace xs::apps {
namespace {

constexpr const char* kExamples = R"(  xsblas gemm 4096x4096x64
  xsblas gemm 512 1024 2048 --type d --type z --trans NT
  xsblas ztrsm 2048x512 --upper --right
  xsblas syevd 2048
  xsblas zheevd 1024 --values
)";

Exit benchmark(const CommonOptions& common, const std::vector<DenseJob>& jobs, int repeats) {
  const DeviceInfo& info = runtime().inventory().devices[common.device_index()];
  for (const DenseJob& job : jobs) {
    require_usable(info, job.type);
    family_named(job.family).require_variant(common.forced_variant(), info, job.type);
    job.require_room(info);
  }

  Device& device = common.open_device();
  const ScopedStream stream(device, "xsblas");
  Report report("xsblas");
  report.add_device(info);
  Recorder recorder(common, info);
  std::map<bool, Limits> by_precision;
  Section& results = report.add({"results", ""});
  bool all_right = true;
  try {
    for (const ProgressBar bar; const DenseJob& job : jobs) {
      bar.show(static_cast<double>(results.records.size()) / static_cast<double>(jobs.size()), job.name);
      const auto [limits, is_new] = by_precision.try_emplace(is_double(job.type));
      if (is_new) recorder.add(limits->second = measure_limits(*stream, job.type), job.type);
      const std::unique_ptr<Case> subject = job.make_case(*stream);
      subject->prefer({common.forced_variant()});
      const Measurement result = measure(*subject, {.rounds = repeats});
      results.records.push_back(benchmark_row(result, limits->second));
      recorder.add(result);
      all_right = all_right && result.is_right;
    }
  } catch (const std::exception&) {
    if (!results.records.empty()) report.print(common.json);
    throw;
  }
  report.print(common.json);
  if (!all_right) say("a result is wrong");
  return recorder.finish(all_right ? Exit::done : Exit::failed);
}

}  // namespace
}  // namespace xs::apps

int main(int argc, char** argv) {
  using namespace xs::apps;
  return run_tool("xsblas", [&] {
    CommandLine command_line("xsblas", "Checks and times the dense routines and eigensolvers.", kExamples);
    DenseOptions options;
    CommonOptions common;
    options.add_to(command_line);
    common.add_to(command_line, family_named("gemm").variants);
    return command_line.parse(argc, argv) ? benchmark(common, options.read_jobs(), options.repeats) : Exit::done;
  });
}
