// The stacks' first-use check. A and B are outer products, so that the answer costs the host no more than writing it
// down.
#include <numeric>
#include <random>

#include "select/known_answer.hpp"
#include "smm/packed_stack.hpp"
#include "smm/stacks.hpp"

namespace xs::smm {
namespace {

// Of a mixed stack's check. Its blocks fall on both sides of this limit.
constexpr int kTransposedUpTo = 45;

class KnownStack {
 public:
  KnownStack(const Problem& problem, bool is_packed) : problem_(problem), is_packed_(is_packed) {
    if (problem.is_uniform()) {
      add_products(problem.shape, problem.b_transposed, 3);
      add_products(problem.shape, problem.b_transposed, 2);
    } else {
      alpha = {-2.0, is_complex(problem.type) ? 1.0 : 0.0};
      for (const Shape shape : {Shape{13, 5, 6}, {3, 9, 47}, {35, 41, 9}, {2, 3, is_packed ? kLargestPacked : 600}})
        add_products(shape, is_b_transposed(shape.n, shape.k, kTransposedUpTo), 3);
    }
    initial_c.resize(expected.size() + 1);
    expected.resize(initial_c.size());  // the last element must stay as it is
    for (std::size_t at = 0; at < expected.size(); ++at)
      expected[at] += initial_c[at] = whole_number(problem.type, static_cast<long>(at), 0, 0);
  }

  KnownValues a, b, initial_c, expected;
  std::vector<int> entries;
  int size = 0;
  std::complex<double> alpha = 1;

 private:
  // A run of products into one C-block, with a gap before it.
  void add_products(Shape shape, bool b_transposed, int count) {
    const std::size_t c_at = expected.size() + 1;
    for (int repeat = 0; repeat < count; ++repeat, ++size) {
      if (is_packed_) entries.push_back(packed(shape));
      if (!is_packed_ && !problem_.is_uniform()) entries.insert(entries.end(), {shape.m, shape.n, shape.k});
      for (const std::size_t offset : {a.size(), b.size(), c_at}) entries.push_back(static_cast<int>(offset));
      const KnownValues rows = draw(shape.m), columns = draw(shape.n), a_depth = draw(shape.k), b_depth = draw(shape.k);
      add_outer_product(a, a.size(), 1, rows, a_depth);
      add_outer_product(b, b.size(), 1, b_transposed ? columns : b_depth, b_transposed ? b_depth : columns);
      const auto dot = std::inner_product(a_depth.begin(), a_depth.end(), b_depth.begin(), std::complex<double>());
      add_outer_product(expected, c_at, alpha * dot, rows, columns);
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
  bool is_packed_;
  std::minstd_rand random_;
};

std::string mismatch(Stream& stream, const StackPlan& plan, bool is_packed) {
  const KnownStack known(plan.problem(), is_packed);
  const ElementType type = plan.problem().type;
  const KnownArray a(stream, type, known.a), b(stream, type, known.b), entries(stream, known.entries);
  const KnownArray c(stream, type, known.initial_c);
  plan.launch(stream, {entries.view(), known.size}, {a.view(), b.view(), c.view()},
              {is_packed ? kPacked : Shape{}, kTransposedUpTo, known.alpha});
  return c.mismatch(known.expected);
}

}  // namespace

std::string Stacks::check(Stream& stream, const StackPlan& plan) {
  const StackPlan small = plan.for_check(stream.device().info());
  const std::string found = mismatch(stream, small, false);
  return found.empty() && !plan.problem().is_uniform() ? mismatch(stream, small, true) : found;
}

}  // namespace xs::smm
