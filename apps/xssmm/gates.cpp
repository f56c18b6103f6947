#include "xssmm/gates.hpp"

#include <cstdlib>

#include "cases/transfer_case.hpp"
#include "io/text_lines.hpp"
#include "support/text.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

// 0 if the gate is not set.
double least_rate(const char* variable, const char* unit) {
  const char* value = std::getenv(variable);
  if (value == nullptr || trimmed(value).empty()) return 0;
  const std::optional<double> rate = parse_real(trimmed(value));
  if (!rate || *rate < 0) refuse("{}={}: expected the least {}, as a number", variable, excerpt(value), unit);
  return *rate;
}

}  // namespace

Gates::Gates(bool measures_transposes)
    : least_gflops_(least_rate("CHECK_DEV", "GFLOP/s")), least_gbytes_(least_rate("CHECK_H2D", "GB/s")) {
  if (measures_transposes && least_gflops_ > 0) refuse("CHECK_DEV is in GFLOP/s, and transposes do no arithmetic");
}

void Gates::check(const Measurement& result) {
  if (least_gflops_ > 0)
    judge("CHECK_DEV", result.problem, 1e-9 * result.flops / result.timing.seconds, least_gflops_, "GFLOP/s",
          result.is_right);
}

void Gates::check_copy(Stream& stream, Recorder& recorder) {
  constexpr std::size_t kBytes = std::size_t{16} << 20U;  // enough to hide the start of a copy
  if (least_gbytes_ == 0) return;
  TransferCase copies(stream, kBytes);
  copies.set_kind(TransferCase::Kind::pinned_h2d);
  const Measurement result = measure(copies, {});
  recorder.add(result);
  judge("CHECK_H2D", result.problem, 1e-9 * kBytes / result.timing.seconds, least_gbytes_, "GB/s", result.is_right);
}

void Gates::judge(const char* gate, const std::string& name, double rate, double least, const char* unit,
                  bool is_right) {
  const bool has_passed = is_right && rate >= least;
  verdicts_.push_back({{"gate", "gate", std::string(gate)},
                       {"case", "case", name},
                       {"rate", "rate", rate, "{:.1f}"},
                       {"least", "least", least, "{:g}"},
                       {"unit", "unit", std::string(unit)},
                       {"passed", "passed", has_passed}});
  if (has_passed) return;
  failures_.push_back(is_right ? formatted("{} reaches {:.3g} {}, below {}={:g}", name, rate, unit, gate, least)
                               : formatted("{} fails {}: the result is wrong", name, gate));
}

bool Gates::conclude(Report& report) const {
  if (!verdicts_.empty()) report.add({"gates", "Gates", Section::Form::table, verdicts_});
  for (const std::string& failure : failures_) say(failure);
  return failures_.empty();
}

}  // namespace xs::apps
