#include "results/case_key.hpp"

#include <map>
#include <string_view>

#include "results/store.hpp"
#include "support/format.hpp"

namespace xs::apps {

std::string with_workload(const std::string& shape, const std::string& workload) {
  return workload.empty() ? shape : shape + kBeforeWorkload + workload;
}

std::string workload_of_c_runs(double c_run_length) {
  return c_run_length < 1 ? "" : formatted("runs of {:.1f}", c_run_length);
}

CaseKey::CaseKey(const Measurement& m) : routine(m.routine), type(m.type), problem(m.problem), size(m.size) {
  if (routine == "check" && !m.variant.empty()) problem += " (" + m.variant + ')';
  if (const std::size_t end = problem.find(kBeforeWorkload); routine == "smm" && end != std::string::npos) {
    workload = problem.substr(end + std::string_view(kBeforeWorkload).size());
    problem.resize(end);
  }
}

std::string CaseKey::detail() const {
  return occurrence == 1 ? workload : formatted("{}{}#{}", workload, workload.empty() ? "" : " ", occurrence);
}

std::vector<std::pair<CaseKey, Measurement>> keyed_measurements(Store& store, long run, long limit) {
  std::vector<std::pair<CaseKey, Measurement>> all;
  store.visit_run(run, limit, [&](const Measurement& m) { all.emplace_back(CaseKey(m), m); });
  std::map<CaseKey, int> counts;
  for (auto one = all.rbegin(); one != all.rend(); ++one) one->first.occurrence = ++counts[one->first];
  return all;
}

}  // namespace xs::apps
