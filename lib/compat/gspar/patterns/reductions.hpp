// The kernel family of Reduce. A user's program holds the user's types and operation, so it has no known answer. The
// family's own program is the same kernel around a sum of floats, and its check decides which variant users get.
#pragma once

#include "select/selector.hpp"

namespace xs::patterns {

struct Reductions {
  struct Problem {
    auto operator<=>(const Problem&) const = default;
  };
  struct Recipe {
    ProgramSource source;
    std::string_view file;  // in kernels/
    std::size_t group;
    std::string_view options;  // for a user's program
  };
  struct Plan {
    Plan(const Selected<Reductions>& selected, cl::Program own_program)
        : choice(selected.choice),
          file(selected.recipe.file),
          group(selected.recipe.group),
          options(selected.recipe.options),
          program(std::move(own_program)) {}

    Choice choice;
    std::string_view file;
    std::size_t group;
    std::string_view options;
    cl::Program program;
  };
  static constexpr std::string_view kName = "reduce";

  static Variants<Reductions> variants();
  static std::string describe(const Problem& /*problem*/) { return ""; }
  static std::string check(Stream& stream, Plan& plan);
};

// Appends the kernel of `file` under this name, for elements of this type. `source` defines xs_result, xs_combine and
// XS_TERM.
void add_reduction(ProgramSource& source, std::string_view file, std::size_t group, std::string_view name,
                   std::string_view type);

}  // namespace xs::patterns
