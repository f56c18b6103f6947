// Squared Frobenius norms of blocks of doubles, as floats.
#pragma once

#include "runtime/program/kernel.hpp"
#include "select/selector.hpp"

namespace xs::smm {

struct NormArrays {
  BufferView data, offsets, lengths, norms;  // the offsets count elements from zero
};

struct Norms {
  struct Problem {
    ElementType type = ElementType::real8;
    auto operator<=>(const Problem&) const = default;
  };
  struct Recipe {
    ProgramSource source;
    int group = 1;
  };
  struct Plan {
    Plan(const Selected<Norms>& selected, const cl::Program& program);
    void launch(Stream& stream, int count, const NormArrays& arrays);

    Choice choice;
    int group;
    Kernel kernel;
  };
  static constexpr std::string_view kName = "norms";

  static Variants<Norms> variants();
  static std::string describe(const Problem& /*problem*/) { return ""; }
  static std::string check(Stream& stream, Plan& plan);
};

void squared_norms(Stream& stream, Selector<Norms>& selector, int count, const NormArrays& arrays);

}  // namespace xs::smm
