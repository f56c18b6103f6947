// LIBXSTREAM_RECORD: a few of the job's stacks of each kind. They are drawn at random from the whole job, each with a
// chance in proportion to its length, since a job's first stacks are seldom like those that take its time.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <limits>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <vector>

namespace xs {

// m, n, k, and the offsets of A, B and C from zero.
using StackEntries = std::vector<std::array<int, 6>>;

struct OfferedStack {
  std::string kind;  // names the files: "d-23x23x23"
  bool is_mixed = false;
  int size = 0;
  double flops = 0;
};

class StackSamples {
 public:
  static constexpr int kLongestSample = 1 << 17;

  explicit StackSamples(std::size_t most_bytes = std::size_t{128} << 20U) : most_bytes_(most_bytes) {}

  // `fetch` is called only if the stack is drawn.
  void offer(const OfferedStack& stack, const std::function<StackEntries()>& fetch);
  // The name and text of each file. Of one shape there is the drawn stack of median length. Mixed stacks differ more,
  // so there are all that were drawn.
  void for_each_file(const std::function<void(const std::string& name, const std::string& text)>& write);

 private:
  struct Kind {
    bool is_mixed = false;
    double stacks = 0, products = 0, flops = 0;
    std::multimap<double, StackEntries> drawn;  // by lot; the lowest win
    double lot_to_beat = std::numeric_limits<double>::infinity();
  };

  void drop_last(Kind& kind);
  void keep_within_bounds();

  std::mutex mutex_;
  std::map<std::string, Kind> kinds_;
  std::mt19937_64 random_;  // NOLINT(cert-msc51-cpp,cert-msc32-c): the same job gives the same samples
  std::size_t most_bytes_, bytes_ = 0;
};

bool is_recording_stacks();
StackSamples& stack_samples();
// A failure is a warning.
void save_stack_samples();

}  // namespace xs
