// The kernel family of Map. As with Reductions, its own program is our kernels around a body of our own.
#pragma once

#include "compat/gspar/patterns/pattern.hpp"
#include "select/selector.hpp"

namespace xs::patterns {

// In the wide kernel, each warp of kLanes work-items takes kWidth runs of kLanes indices.
inline constexpr std::size_t kLanes = 32, kWidth = 4;
inline constexpr const char* kWideKernel = "xs_wide";

struct Maps {
  struct Problem {
    auto operator<=>(const Problem&) const = default;
  };
  struct Recipe {
    ProgramSource source;
    bool has_wide_kernel;
  };
  struct Plan {
    Plan(const Selected<Maps>& selected, cl::Program own_program)
        : choice(selected.choice), has_wide_kernel(selected.recipe.has_wide_kernel), program(std::move(own_program)) {}

    Choice choice;
    bool has_wide_kernel;
    cl::Program program;
  };
  static constexpr std::string_view kName = "map";

  static Variants<Maps> variants();
  static std::string describe(const Problem& /*problem*/) { return ""; }
  static std::string check(Stream& stream, Plan& plan);
};

// Appends the kernel around the code's body, and if asked, the wide one too.
void add_map(ProgramSource& source, const Code& code, const std::vector<Parameter>& parameters, unsigned dimensions,
             bool has_wide_kernel);

}  // namespace xs::patterns
