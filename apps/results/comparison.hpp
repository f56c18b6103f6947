// The cases of two sides, matched and judged.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/case_key.hpp"
#include "results/noise.hpp"
#include "results/sides.hpp"
#include "results/store.hpp"

namespace xs::apps {

struct ComparedCase {
  // In the order in which they are listed.
  enum class Outcome { wrong_in_b, wrong_in_a, missing, timed, checked, only_in_b };

  CaseKey key;
  std::string location;  // of B's device
  Outcome outcome;
  // One for each run, newest first.
  std::vector<Timing> a{}, b{};
  std::optional<Change> change{};  // if it is `timed`
};

// Each device of B is judged on its own: against the same device in A, or else against A's devices of the same name,
// or else against all of A. An empty `routine` lets all cases pass.
std::vector<ComparedCase> compare(Store& store, const Side& a, const Side& b, const std::string& routine);

}  // namespace xs::apps
