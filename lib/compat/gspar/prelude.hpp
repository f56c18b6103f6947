// The kernel family of the functions that translated text calls. Each file is checked in a kernel of our own.
#pragma once

#include <string>
#include <vector>

#include "select/selector.hpp"

namespace xs::gspar {

// A file of kernels/gspar/.
enum class Functions { blocks, atomics, float_functions };

struct Preludes {
  struct Problem {
    Functions functions = Functions::blocks;
    auto operator<=>(const Problem&) const = default;
  };
  struct Recipe {
    ProgramSource source;
  };
  struct Plan {
    Plan(const Selected<Preludes>& selected, cl::Program own_program)
        : problem(selected.problem), program(std::move(own_program)) {}

    Problem problem;
    cl::Program program;
  };
  static constexpr std::string_view kName = "gspar";

  static Variants<Preludes> variants();
  static std::string describe(const Problem& problem);
  static std::string check(Stream& stream, Plan& plan);
};

// The text of these files. Throws Status::build if the device gets one of them wrong.
std::string checked_prelude(Device& device, const std::vector<Functions>& needed);

}  // namespace xs::gspar
