#pragma once

#include <optional>
#include <string>

#include "cases/timing.hpp"

namespace xs::apps {

// A checked timing, as the tools print and record it.
struct Measurement {
  std::string routine;
  std::string type;
  std::string problem;  // a shape, a file's name, or a kind of transfer
  long size = 0;        // entries of a stack, or bytes of a transfer
  std::string variant{};
  std::string parameters{};
  std::string origin{};  // of the parameters
  Timing timing{};
  double flops = 0;
  double bytes = 0;
  std::optional<double> error{};
  bool is_right = true;
  std::string message{};  // of a self-test that failed
};

}  // namespace xs::apps
