// A stack on the host, read from a file or made up.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libxstream_smm.h"
#include "smm/problem.hpp"

namespace xs::apps {

using Product = libxstream_smm_product_t;

// DBCSR transposes a B-block whose extents are at most this, and so do the tools.
inline constexpr int kTransposedUpTo = 80;
// DBCSR's arrays stay below 2 GiB, so a larger offset means a broken file.
inline constexpr long kLongestArray = 1L << 28;

constexpr bool is_b_transposed(int n, int k) { return smm::is_b_transposed(n, k, kTransposedUpTo); }
inline smm::Problem uniform_problem(ElementType type, smm::Shape shape) {
  return {type, smm::StackKind::uniform, shape, is_b_transposed(shape.n, shape.k)};
}

struct Stack {
  std::string name;
  std::vector<Product> products;  // offsets from zero; no extent is zero

  // The shape of all products, if they have one.
  [[nodiscard]] std::optional<smm::Shape> shape() const;
  // The length of the longest of A, B and C, in elements.
  [[nodiscard]] long longest_array() const;
};

// Lines of `m n k a b c`, with offsets from one. Throws UsageError with file and line.
Stack read_stack(const std::string& path);

// DBCSR's 30000, or fewer for large blocks, so that the host's check takes seconds.
int usual_stack_size(smm::Shape shape);

// Throws UsageError above the limit.
void check_stack_size(int size);

// A stack like DBCSR's, whose operands stay in cache. `c_run_length` is the mean number of consecutive products that
// add to the same C-block; 0 gives DBCSR's usual number.
Stack realistic_stack(smm::Shape shape, int size, double c_run_length = 0);

struct BlockCounts {
  int c = 0, a = 0, b = 0;  // 0: a sixteenth of the stack's size for C, and ten times C's for A and B

  // With those defaults filled in.
  [[nodiscard]] BlockCounts for_size(int size) const;
};

// Blocks drawn at random and sorted by C, as in DBCSR's own benchmark.
Stack scattered_stack(smm::Shape shape, int size, BlockCounts counts = {});

// Every shape made of `sizes`, in random order over few blocks.
Stack mixed_stack(const std::vector<int>& sizes, int size);
// One with the block sizes of CP2K's usual basis sets.
Stack usual_mixed_stack(smm::StackKind kind, int size);

}  // namespace xs::apps
