// What a user's name for one side of a comparison stands for.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "results/rows.hpp"

namespace xs::apps {

struct Side {
  enum class Kind { run, label, host, device };

  // A label's runs repeat each other. Those of a host or device are its history, of which the latest result counts.
  [[nodiscard]] bool has_repeats() const { return kind == Kind::label; }
  [[nodiscard]] bool is_history() const { return kind == Kind::host || kind == Kind::device; }

  Kind kind;
  std::string description;
  std::vector<RunRow> runs;   // newest first
  bool covers_hosts = false;  // so a device without a run is missing
};

// A name is a run's number, a label, "last", a host, or a device: HOST:INDEX, a PCI address, a UUID or part of a name.
// "run:", "label:", "host:" or "device:" in front says which. `runs` are all that are recorded, newest first.
// A is left without the runs of B, since a run that met itself would pass whatever it had measured. Only if B is a
// history and A is not, is that left to compare(), which knows the results that count.
// Throws UsageError if a name fits nothing, or several things.
std::pair<Side, Side> sides_named(const std::vector<RunRow>& runs, const std::string& a, const std::string& b);

}  // namespace xs::apps
