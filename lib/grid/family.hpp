#pragma once

#include "grid/records.hpp"
#include "runtime/program/kernel.hpp"
#include "select/selector.hpp"

namespace xs::grid {

// One program for each rule has the kernels for every degree and function.
struct Gaussians {
  struct Problem {
    ElementType type = ElementType::real8;
    Rule rule = Rule::orthorhombic;
    auto operator<=>(const Problem&) const = default;
  };
  struct Recipe {
    ProgramSource source;
    int teams, run;  // of `integrate`: teams in a work-group, and tasks for each
  };
  struct Plan {
    Plan(const Selected<Gaussians>& selected, const cl::Program& program);

    Problem problem;
    Choice choice;
    int teams, run;
    Kernel expand, gather, integrate, contract;
  };
  static constexpr std::string_view kName = "grid", kProblemExample = "rule, such as 'd orthorhombic' or 'd general'";

  static Variants<Gaussians> variants();
  static std::string describe(const Problem& problem);
  static std::optional<Problem> parse(ElementType type, std::string_view text);
  static std::string check(Stream& stream, Plan& plan);
};

}  // namespace xs::grid
