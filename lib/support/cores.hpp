#pragma once

#include <sys/types.h>

#include <bitset>

namespace xs {

class CoreSet {
 public:
  // 0 is the calling thread. Empty for one that has ended.
  static CoreSet of_thread(pid_t thread = 0);
  // What the launcher gave the process, even where OpenMP has bound each thread to one of those cores. Found once.
  static const CoreSet& of_process();

  void bind_this_thread() const;
  [[nodiscard]] int count() const { return static_cast<int>(cores_.count()); }
  bool operator==(const CoreSet&) const = default;

 private:
  void add_openmp_places();

  std::bitset<8192> cores_;  // laid out like cpu_set_t, for the most CPUs that Linux supports
};

int usable_cores();

}  // namespace xs
