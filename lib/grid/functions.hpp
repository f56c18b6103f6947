// What is collocated or integrated, as the kernels take it.
#pragma once

#include <cstdint>

namespace xs::grid {

// A sum of up to three terms of 20 bits. A term is a product of the two primitives, each under an operator along every
// axis. An operator has 3 bits: the number of derivatives, and then whether the distance from the atom multiplies
// them. Bit 18 negates the term, and bit 19 multiplies it by twice the first exponent.
struct Function {
  std::int64_t terms = 0;
  int term_count = 0;
  double scale = 1;
  int raise = 0;  // of the polynomial's degree
};

constexpr int kDensity = 100, kTau = 200;

// By CP2K's code. Throws Status::argument for an unknown one.
Function function_of(int func);

}  // namespace xs::grid
