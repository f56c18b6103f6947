// The kernel family of the batched integer product, which all schemes share. kernels/ozaki/layout.cl describes its
// operands.
#pragma once

#include <string>
#include <string_view>

#include "ozaki/tiling.hpp"
#include "runtime/program/kernel.hpp"
#include "select/selector.hpp"

namespace xs::ozaki {

// The definitions that every kernel of the emulation begins with.
ProgramSource common_source(const DeviceInfo& device);

enum class Output {
  residues,  // plane by plane, modulo kModuli
  sums,      // plane p has all pairs of slices that lie p places below the leading pair
  added,     // the same, added to what is there
};

struct ProductArrays {
  BufferView a, b, sums;
};

struct Products {
  struct Problem {
    int digit_bytes = 1;  // 1 for int8, 2 for bf16
    auto operator<=>(const Problem&) const = default;
  };
  // A job is one plane of one tile of C.
  struct Groups {
    static constexpr std::size_t kPersistent = 0;  // a work-group to each compute unit, which takes job after job
    std::size_t size, per_job;
  };
  struct Recipe {
    ProgramSource source;
    Groups groups;
  };
  struct Plan {
    Plan(const Selected<Products>& selected, const cl::Program& program);
    void launch(Stream& stream, const ProductArrays& arrays, const Extents& extents, int planes, Output output);

    Problem problem;
    const char* variant;  // a literal, since reports outlive the plan
    Groups groups;
    Kernel kernel;
  };
  static constexpr std::string_view kName = "ozaki";

  static Variants<Products> variants();
  static std::string describe(const Problem& problem) {
    return problem.digit_bytes == 1 ? "int8 product" : "bf16 product";
  }
  static std::string check(Stream& stream, Plan& plan);
};

}  // namespace xs::ozaki
