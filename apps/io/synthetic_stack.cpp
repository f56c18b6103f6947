#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <random>

#include "io/stack.hpp"
#include "smm/multiply_mixed.hpp"
#include "support/usage_error.hpp"

namespace xs::apps {
namespace {

using smm::Shape;

int offset_of(long block, long elements) {
  if ((block + 1) * elements > kLongestArray) {
    refuse("the stack needs an array of more than {} elements; use a smaller stack size", kLongestArray);
  }
  return static_cast<int>(block * elements);
}

Product product_of(Shape shape, long a, long b, long c) {
  const auto [m, n, k] = shape;
  return {m, n, k, offset_of(a, long{m} * k), offset_of(b, long{k} * n), offset_of(c, long{m} * n)};
}

Stack empty_stack(std::string name, int size) {
  check_stack_size(size);
  Stack stack{std::move(name), {}};
  stack.products.reserve(static_cast<std::size_t>(size));
  return stack;
}

// A row of a half-full sparse matrix: the number of each block, or -1.
std::vector<long> sparse_row(int length, long& blocks, std::mt19937& random) {
  std::vector<long> row(static_cast<std::size_t>(length));
  for (long& block : row) block = &block == row.data() || random() % 2 == 0 ? blocks++ : -1;
  return row;
}

// DBCSR sorts only the stacks of larger products by C; the others it merely bins.
bool is_sorted_by_dbcsr(Shape shape) { return 2.0 * shape.m * shape.n * shape.k > 4000; }

}  // namespace

void check_stack_size(int size) {
  if (size > smm::kLongestMixedStack)
    refuse("a stack size of {} is above the limit of {}", size, smm::kLongestMixedStack);
}

int usual_stack_size(Shape shape) {
  constexpr double kMaxMultiplyAdds = 4e9;
  constexpr double kMaxElements = 1e8;
  const double m = shape.m, n = shape.n, k = shape.k;
  return static_cast<int>(std::clamp(
      std::min(kMaxMultiplyAdds / (m * n * k), kMaxElements / std::max({m * n, m * k, k * n})), 1.0, 30000.0));
}

Stack realistic_stack(Shape shape, int size, double c_run_length) {
  Stack stack = empty_stack(describe(shape), size);
  if (c_run_length < 1) c_run_length = is_sorted_by_dbcsr(shape) ? 12 : 3;
  c_run_length = std::min(c_run_length, static_cast<double>(size));
  // A row of A and a column of B both have their first block, and both have a quarter of the others. So a C-block
  // gets 1 + (depth - 1) / 4 products.
  const auto depth = static_cast<int>(std::lround(4 * c_run_length - 3));
  std::mt19937 random(static_cast<unsigned>(size));
  long a_blocks = 0, b_blocks = 0;
  std::vector<std::vector<long>> b_columns(static_cast<std::size_t>(std::sqrt(size / c_run_length)));
  for (auto& column : b_columns) column = sparse_row(depth, b_blocks, random);

  std::vector<std::vector<Product>> runs;
  for (int left = size; left > 0;) {
    const std::vector<long> a_row = sparse_row(depth, a_blocks, random);
    for (auto column = b_columns.begin(); column != b_columns.end() && left > 0; ++column) {
      const auto c = static_cast<long>(runs.size());
      std::vector<Product>& run = runs.emplace_back();
      for (std::size_t p = 0; p < a_row.size() && left > 0; ++p) {
        if (a_row[p] < 0 || (*column)[p] < 0) continue;
        run.push_back(product_of(shape, a_row[p], (*column)[p], c));
        --left;
      }
    }
  }
  if (!is_sorted_by_dbcsr(shape)) std::shuffle(runs.begin(), runs.end(), random);
  for (const auto& run : runs) stack.products.insert(stack.products.end(), run.begin(), run.end());
  return stack;
}

BlockCounts BlockCounts::for_size(int size) const {
  const int c_blocks = c > 0 ? c : std::max(1, size / 16);
  const auto others = static_cast<int>(std::min(10L * c_blocks, long{INT_MAX}));
  return {c_blocks, a > 0 ? a : others, b > 0 ? b : others};
}

Stack scattered_stack(Shape shape, int size, BlockCounts counts) {
  Stack stack = empty_stack(describe(shape), size);
  counts = counts.for_size(size);
  std::mt19937 random(static_cast<unsigned>(size));
  const auto draw = [&](long blocks) { return std::uniform_int_distribution<long>(0, blocks - 1)(random); };
  for (int entry = 0; entry < size; ++entry) {
    const long a = draw(counts.a);
    const long b = draw(counts.b);
    stack.products.push_back(product_of(shape, a, b, draw(counts.c)));
  }
  std::stable_sort(stack.products.begin(), stack.products.end(),
                   [](const Product& x, const Product& y) { return x.c < y.c; });
  return stack;
}

Stack mixed_stack(const std::vector<int>& sizes, int size) {
  Stack stack = empty_stack("mixed", size);
  const int side = std::max(static_cast<int>(sizes.size()), static_cast<int>(std::cbrt(4.0 * size)));
  const auto extent = [&](int index) { return sizes[static_cast<std::size_t>(index) % sizes.size()]; };
  struct Matrix {
    std::map<std::pair<int, int>, int> offsets;
    int length = 0;
  } a, b, c;
  const auto block = [&](Matrix& matrix, int row, int column) {
    const auto [found, is_new] = matrix.offsets.try_emplace({row, column}, matrix.length);
    if (is_new) matrix.length = offset_of(matrix.length + long{extent(row)} * extent(column), 1);
    return found->second;
  };
  std::mt19937 random(static_cast<unsigned>(size));
  std::uniform_int_distribution<int> any(0, side - 1);
  for (int entry = 0; entry < size; ++entry) {
    const auto i = static_cast<int>(long{entry} * side / size);
    const int j = any(random), p = any(random);
    stack.products.push_back({extent(i), extent(j), extent(p), block(a, i, p), block(b, p, j), block(c, i, j)});
  }
  return stack;
}

Stack usual_mixed_stack(smm::StackKind kind, int size) {
  return mixed_stack(
      kind == smm::StackKind::mixed_small ? std::vector{4, 5, 9, 13, 22, 26} : std::vector{5, 13, 26, 43, 64}, size);
}

}  // namespace xs::apps
