#include "xssmm/weights.hpp"

namespace xs::apps {

// A mixed stack that only the device has seen has no count of its flops.
void Weights::add(const ProfileTotals& in_job, const Measurement& result) {
  const double stacks = in_job.flops > 0 ? in_job.flops / result.flops : in_job.calls;
  shapes_.push_back({result.problem, in_job.seconds, stacks * result.timing.seconds, stacks * result.flops});
}

void Weights::add_to(Report& report) const {
  if (shapes_.empty()) return;
  Shape all{"", 0, 0, 0};
  for (const Shape& shape : shapes_) {
    all.job_seconds += shape.job_seconds;
    all.seconds += shape.seconds;
    all.flops += shape.flops;
  }
  const auto ratio = [](double dividend, double divisor) { return divisor > 0 ? Value(dividend / divisor) : Value(); };
  Section& table = report.add({"weights", "The job's stacks"});
  for (const Shape& shape : shapes_) {
    table.records.push_back({{"case", "case", shape.name},
                             {"weight_percent", "weight", ratio(100 * shape.job_seconds, all.job_seconds), "{:.1f}%"},
                             {"job_seconds", "in the job/s", shape.job_seconds, "{:.4f}"},
                             {"seconds", "at this rate/s", shape.seconds, "{:.4f}"}});
  }
  report.add({"weighted",
              "All together",
              Section::Form::record,
              {{{"job_seconds", "in the job", all.job_seconds, "{:.4f} s"},
                {"seconds", "at these rates", all.seconds, "{:.4f} s"},
                {"gflops", "weighted rate", ratio(1e-9 * all.flops, all.seconds), "{:.1f} GFLOP/s"}}}});
}

}  // namespace xs::apps
