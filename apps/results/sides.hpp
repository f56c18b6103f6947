// What a user's name for one side of a comparison stands for.
#pragma once

#include <string>
#include <vector>

#include "results/rows.hpp"

namespace xs::apps {

struct Side {
  enum class Kind { run, label, host, device };

  // A label's runs repeat each other. Those of a host or device are its history, of which the latest result counts.
  [[nodiscard]] bool has_repeats() const { return kind == Kind::label; }

  Kind kind;
  std::string description;
  std::vector<RunRow> runs;  // newest first
};

// `name` is a run's number, a label, "last", a host, or a device: HOST:INDEX, a PCI address, a UUID or part of a name.
// "run:", "label:", "host:" or "device:" in front says which. `runs` are all that are recorded, newest first.
// Throws UsageError if the name fits nothing, or several things.
Side side_named(const std::vector<RunRow>& runs, const std::string& name);

// Takes the runs of `other` out of `side`. A run that met itself would pass whatever it had measured.
void leave_out(Side& side, const Side& other);

}  // namespace xs::apps
