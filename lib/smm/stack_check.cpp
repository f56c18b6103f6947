// The stacks' first-use check. A and B are outer products, so that the answer costs the host no more than writing it
// down.
#include <numeric>
#include <random>

#include "select/known_answer.hpp"
#include "smm/stacks.hpp"

namespace xs::smm {
namespace {

class KnownStack {
 public:
  explicit KnownStack(const Problem& problem) : problem_(problem) {
    if (problem.is_uniform()) {
      add_products(problem.shape, problem.b_transposed);
    } else {
      add_products({13, 5, 6}, true);
      add_products({3, 9, 17}, false);
      add_products({35, 41, 9}, true);
    }
    expected.emplace_back();  // must stay zero
  }

  KnownValues a, b, expected;
  std::vector<int> entries;
  int size = 0;

 private:
  // Two products into one C-block, with a gap before it.
  void add_products(Shape shape, bool b_transposed) {
    const std::size_t c_at = expected.size() + 1;
    for (int repeat = 0; repeat < 2; ++repeat, ++size) {
      if (!problem_.is_uniform()) entries.insert(entries.end(), {shape.m, b_transposed ? shape.n : -shape.n, shape.k});
      for (const std::size_t offset : {a.size(), b.size(), c_at}) entries.push_back(static_cast<int>(offset));
      const KnownValues rows = draw(shape.m), columns = draw(shape.n), a_depth = draw(shape.k), b_depth = draw(shape.k);
      add_outer_product(a, a.size(), 1, rows, a_depth);
      add_outer_product(b, b.size(), 1, b_transposed ? columns : b_depth, b_transposed ? b_depth : columns);
      const auto dot = std::inner_product(a_depth.begin(), a_depth.end(), b_depth.begin(), std::complex<double>());
      add_outer_product(expected, c_at, dot, rows, columns);
    }
  }

  static void add_outer_product(KnownValues& array, std::size_t at, std::complex<double> factor,
                                const KnownValues& rows, const KnownValues& columns) {
    array.resize(at + rows.size() * columns.size());
    for (const auto& column : columns) {
      for (const auto& row : rows) array[at++] += factor * row * column;
    }
  }

  KnownValues draw(int count) {
    const auto small = [&] { return static_cast<double>(random_() % 4 + 1) * (random_() % 2 == 0 ? 1 : -1); };
    KnownValues values(static_cast<std::size_t>(count));
    for (auto& value : values) value = {small(), is_complex(problem_.type) ? small() : 0};
    return values;
  }

  Problem problem_;
  std::minstd_rand random_;
};

}  // namespace

std::string Stacks::check(Stream& stream, const StackPlan& plan) {
  const StackPlan small = plan.for_check(stream.device().info());
  const KnownStack known(small.problem());
  const ElementType type = plan.problem().type;
  const KnownArray a(stream, type, known.a), b(stream, type, known.b), entries(stream, known.entries);
  const KnownArray c(stream, type, KnownValues(known.expected.size()));
  small.launch(stream, entries.view(), 0, {known.size, 1}, {a.view(), b.view(), c.view()}, nullptr);
  return c.mismatch(known.expected);
}

}  // namespace xs::smm
