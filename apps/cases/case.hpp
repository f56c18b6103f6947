// What the tools know of a problem: the benchmarks, the self-test and the tuner all run it through this.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "cases/measurement.hpp"
#include "select/selector.hpp"

namespace xs::apps {

struct Work {
  std::string routine, type, problem;
  long size = 0;
  double flops = 0, bytes = 0;  // of one run
};

struct Check {
  double error = 0;
  bool is_right = false;
  std::vector<Choice> choices{};  // the kernels that ran, where the library tells
};

// Operands on the device, and the host's result for them.
class Case {
 public:
  virtual ~Case() = default;

  // Says which kernels to run from now on. Until then, they are the library's own choice.
  virtual void prefer(const Preference& preference) = 0;
  // Enqueues one call.
  virtual void run() = 0;
  // Resets the outputs, to NaN where the call does not read them, runs once and compares.
  virtual Check check() = 0;
  // One Round of run().
  virtual double time(int calls);

  [[nodiscard]] const Work& work() const { return work_; }

 protected:
  Case(Stream& stream, Work work) : stream_(stream), work_(std::move(work)) {}

  // A Round for a call that overwrites its input. `reset` runs before each, outside the time.
  double time_singly(const std::function<void()>& reset, int calls);

  Stream& stream_;
  Work work_;
};

using Cases = std::vector<std::unique_ptr<Case>>;

template <class... Pointers>
Cases cases_of(Pointers... pointers) {
  Cases cases;
  (cases.push_back(std::move(pointers)), ...);
  return cases;
}

// A Case that gets its kernels from a Selector, or from a struct of several. It keeps one for each recent preference,
// since the tuner times its finalists in turn.
template <class Kernels>
class CaseOn : public Case {
 public:
  void prefer(const Preference& preference) override {
    const auto& [variant, is_exclusive, parameters] = preference;
    constexpr std::size_t kMaxKept = 64;  // each holds a program in memory
    if (kept_.size() >= kMaxKept) kept_.clear();
    kernels_ = &kept_.try_emplace({variant, is_exclusive, parameters}, stream_.device(), preference).first->second;
  }

 protected:
  using Case::Case;

  Kernels& kernels() { return kernels_ != nullptr ? *kernels_ : stream_.device().template state<Kernels>(); }

 private:
  std::map<std::tuple<std::string, bool, std::optional<Parameters>>, Kernels> kept_;
  Kernels* kernels_ = nullptr;
};

// Checks the case, and then times it, unless the effort has no rounds.
Measurement measure(Case& subject, const TimingEffort& effort);

// One problem to tune, and the data to tune it on.
struct Target {
  std::string family, type, problem;
  std::string forced_variant{};
  std::string stack_file{};
  int size = 0;  // 0: the family's usual
  double c_run_length = 0;
  double weight = 1;  // its share of the budget, relative to the others

  [[nodiscard]] std::string name() const { return type + ' ' + problem; }
};

}  // namespace xs::apps
