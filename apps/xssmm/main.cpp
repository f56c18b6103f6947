#include "cases/limits.hpp"
#include "cases/registry.hpp"
#include "cli/report.hpp"
#include "cli/tool.hpp"
#include "results/benchmark_rows.hpp"
#include "results/case_key.hpp"
#include "results/recorder.hpp"
#include "runtime/error.hpp"
#include "runtime/runtime.hpp"
#include "smm/stacks.hpp"
#include "xssmm/gates.hpp"
#include "xssmm/jobs.hpp"
#include "xssmm/weights.hpp"

namespace xs::apps {
namespace {

constexpr const char* kExamples = R"(  xssmm                            CP2K's usual shapes
  xssmm 23x23x23 5x13x13 --type z
  xssmm --stack water.stack.gz     a stack that DBCSR sent
  xssmm --profile run.json         a job's shapes, with their weights
  xssmm --triplets "5 13, 23"      nine shapes
  xssmm --transpose 23x23
  xssmm 5 30000 13x5x7             5 repeats of 30000 products of 13x5x7
)";

Section limits_section(const Limits& limits, ElementType type) {
  return {"limits",
          "Limits measured on this device",
          Section::Form::record,
          {{{"launch_microseconds", "empty launch", 1e6 * limits.launch_seconds, "{:.1f} us"},
            {"copy_gbytes_per_second", "copy", 1e-9 * limits.bytes_per_second, "{:.1f} GB/s"},
            {"peak_gflops", is_double(type) ? "peak FP64" : "peak FP32", 1e-9 * limits.flops_per_second,
             "{:.1f} GFLOP/s"}}}};
}

Exit benchmark(const CommonOptions& common, JobOptions& options) {
  const std::vector<Job> jobs = options.read_jobs();
  Gates gates(options.transpose);
  const ElementType type = options.element_type();
  const DeviceInfo& info = runtime().inventory().devices[common.device_index()];
  if (const std::string unsupported_reason = unsupported_type_reason(info, type); !unsupported_reason.empty()) {
    fail(Status::no_device, "{}; try --type s", unsupported_reason);
  }
  family_named(smm::Stacks::kName).require_variant(common.forced_variant(), info, type);
  for (const Job& job : jobs) options.check(job, info);

  Device& device = common.open_device();
  const ScopedStream stream(device, "xssmm");
  Report report("xssmm");
  report.add_device(device.info());
  const Limits limits = measure_limits(*stream, type);
  report.add(limits_section(limits, type));
  Recorder recorder(common, device.info());
  recorder.add(limits, type);
  Section& results = report.add({"results", ""});
  Weights weights;
  bool all_right = true;
  try {
    const ProgressBar bar;
    for (const Job& job : jobs) {
      bar.show(static_cast<double>(results.records.size()) / static_cast<double>(jobs.size()),
               job.recorded ? job.recorded->name : describe(job.shape));
      const std::unique_ptr<Case> subject = options.case_of(*stream, job);
      subject->prefer({common.forced_variant()});
      const Measurement result = measure(*subject, {.rounds = options.repeats_of(job)});
      results.records.push_back(benchmark_row(result, limits));
      Measurement recorded = result;
      recorded.problem = with_workload(result.problem, options.workload_of(job));
      recorder.add(recorded);
      gates.check(result);
      if (job.in_job) weights.add(*job.in_job, result);
      all_right = all_right && result.is_right;
    }
    gates.check_copy(*stream, recorder);
  } catch (const std::exception&) {
    if (!results.records.empty()) report.print(common.json);
    throw;
  }
  weights.add_to(report);
  const bool has_passed = gates.conclude(report);
  report.print(common.json);
  if (!all_right) say("a result is wrong");
  return recorder.finish(all_right && has_passed ? Exit::done : Exit::failed);
}

}  // namespace
}  // namespace xs::apps

int main(int argc, char** argv) {
  using namespace xs::apps;
  return run_tool("xssmm", [&] {
    CommandLine command_line("xssmm", "Checks and times stacks of small matrix products.", kExamples);
    JobOptions options;
    CommonOptions common;
    options.add_to(command_line);
    common.add_to(command_line, family_named(xs::smm::Stacks::kName).variants);
    return command_line.parse(argc, argv) ? benchmark(common, options) : Exit::done;
  });
}
