// The smallest kernel family: out = 2 in + 1. It shows what a new family needs, and has faults that the tests can ask
// for.
#pragma once

#include "runtime/program/kernel.hpp"
#include "select/selector.hpp"

namespace xs::test {

// The variants are "linear" and "interleaved", which is wrong if XS_TOY_MISCOMPILED is set. Their parameters are x and
// y from 1 to 6, and the launch parameter z from 1 to 3. The default is x=1 y=1 z=1, and the fastest is x=4 y=3 z=2.
struct Toy {
  // The name says what else happens:
  //   "plain"   nothing
  //   "faulty"  x=2 y=1 hangs, x=1 y=2 crashes, x=2 y=2 does not compile, x=3 y=2 does not launch, and x=3 y=1 is very
  //             fast, but wrong where its first-use check does not look
  //   "noisy"   all are equally fast, except for a few lucky timings
  //   "slow"    each compilation takes a while
  struct Problem {
    ElementType type = ElementType::real8;
    std::string name = "plain";
    auto operator<=>(const Problem&) const = default;
  };
  struct Recipe {
    ProgramSource source;
    Grid grid;
  };
  struct Plan {
    Plan(const Selected<Toy>& selected, const cl::Program& program);
    void launch(Stream& stream, const BufferView& in, const BufferView& out, int count);
    [[nodiscard]] bool is_fault(int x, int y) const;

    Problem problem;
    Choice choice;
    Grid grid;
    Kernel kernel;
  };
  static constexpr std::string_view kName = "toy", kProblemExample = "toy problem, such as 'd plain'";

  static Variants<Toy> variants();
  static std::string describe(const Problem& problem) { return problem.name; }
  static std::optional<Problem> parse(ElementType type, std::string_view text);
  static std::string check(Stream& stream, Plan& plan);
};

}  // namespace xs::test
