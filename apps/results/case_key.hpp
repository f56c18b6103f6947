#pragma once

#include <string>

#include "cases/measurement.hpp"

namespace xs::apps {

// What makes two measurements comparable. The variant is no part of it, since falling back to a slower one is a
// slowdown like any other. Only self-tests, which run each variant alone, are told apart by it.
struct CaseKey {
  explicit CaseKey(const Measurement& m)
      : routine(m.routine),
        type(m.type),
        problem(m.routine == "check" && !m.variant.empty() ? m.problem + " (" + m.variant + ')' : m.problem),
        size(m.size) {}

  auto operator<=>(const CaseKey&) const = default;

  std::string routine, type, problem;
  long size;
};

// A device's limits are recorded for the roofline, and are no cases.
inline bool is_case(const Measurement& m) { return m.routine != "limit"; }
inline bool has_time(const Measurement& m) { return m.is_right && m.timing.repeats > 0 && m.timing.seconds > 0; }

}  // namespace xs::apps
