// In-place transposes of m x n blocks. The kernels take the extents at run time, so a few serve all shapes.
#pragma once

#include "runtime/program/kernel.hpp"
#include "select/selector.hpp"

namespace xs::smm {

inline constexpr int kLargestTransposeArea = 80 * 80;

struct Transposes {
  // A transpose needs no arithmetic, so it runs in every type on every device.
  struct Problem {
    std::size_t word_bytes = 8;
    int capacity = kLargestTransposeArea;  // words that a work-group holds at once
    auto operator<=>(const Problem&) const = default;
  };
  struct Recipe {
    ProgramSource source;
    int group = 1;
  };
  struct Plan {
    Plan(const Selected<Transposes>& selected, const cl::Program& program);
    void launch(Stream& stream, int m, int n, const BufferView& offsets, int count, const BufferView& data);

    Problem problem;
    Choice choice;
    int group;
    Kernel kernel;
  };
  static constexpr std::string_view kName = "transpose";

  // It takes blocks of any size.
  static Problem general_problem(ElementType type) { return {size_of(type), kLargestTransposeArea}; }
  static Problem problem_for(ElementType type, int m, int n);
  static Variants<Transposes> variants();
  static std::string describe(const Problem& problem);
  static std::string check(Stream& stream, Plan& plan);
};

// `offsets` holds `count` zero-based offsets into `data`.
void transpose(Stream& stream, Selector<Transposes>& selector, ElementType type, int m, int n,
               const BufferView& offsets, int count, const BufferView& data);
// The same with the device's own selector. Until the best kernel is ready, this runs the general one.
void transpose(Stream& stream, ElementType type, int m, int n, const BufferView& offsets, int count,
               const BufferView& data);

}  // namespace xs::smm
