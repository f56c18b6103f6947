// Random blocks and the reference for their products. It shares no code with the library or the tools.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <cstring>
#include <random>
#include <vector>

#include "libxstream_smm.h"
#include "runtime/element_type.hpp"
#include "smm/problem.hpp"

namespace xs::test {

using Product = libxstream_smm_product_t;
using Exact = std::complex<long double>;
using Bytes = std::vector<std::byte>;

// Blocks with gaps between them, all at odd places. The gaps hold `poison`.
class BlockArray {
 public:
  BlockArray(ElementType type, double poison, std::mt19937& random) : type_(type), poison_(poison), random_(&random) {}

  // Returns the new block's offset.
  int add_block(int elements);
  [[nodiscard]] Bytes bytes() const;
  [[nodiscard]] std::vector<Exact> decode(const Bytes& bytes) const;

  std::vector<Exact> values;

 private:
  ElementType type_;
  double poison_;
  std::mt19937* random_;
};

// A stack and its operands. Reading a gap of A or B brings a NaN into C, and writing a gap of C shows too.
class Blocks {
 public:
  // B is transposed where neither k nor n is above `transposed_up_to`.
  Blocks(ElementType type, int transposed_up_to, unsigned seed);
  Blocks(const Blocks&) = delete;
  Blocks& operator=(const Blocks&) = delete;

  // `count` products over `c_blocks` C-blocks, in runs of random length and in random order.
  void add_products(smm::Shape shape, int count, int c_blocks);
  void shuffle();
  // Three offsets per product.
  [[nodiscard]] std::vector<int> offsets(int base) const;

  // Every element of C is within the rounding bound of `times` passes, and is NaN only where it must be.
  [[nodiscard]] testing::AssertionResult matches(const Bytes& result, int times = 1) const;

  ElementType type;
  int transposed_up_to;
  Exact alpha = 1;
  std::mt19937 random;
  BlockArray a, b, c;
  std::vector<Product> products;
};

}  // namespace xs::test
