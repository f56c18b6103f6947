#include "smm/first_use_check.hpp"

#include <complex>
#include <random>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/memory/memory.hpp"
#include "runtime/memory/transfer.hpp"

namespace xs::smm {
namespace {

// A and B are outer products, so that the answer costs the host no more than writing it down.
template <class Real>
class KnownCase {
  using Value = std::complex<double>;

 public:
  explicit KnownCase(const Problem& problem)
      : problem_(problem), parts_(static_cast<std::size_t>(parts_of(problem.type))) {
    if (problem.is_uniform()) {
      add_products(problem.shape, problem.b_transposed);
    } else {
      add_products({13, 5, 6}, true);
      add_products({3, 9, 17}, false);
      add_products({35, 41, 9}, true);
    }
    add_block(expected, 1);  // must stay zero
  }

  std::vector<Real> a, b, expected;
  std::vector<int> stack;
  int size = 0;

 private:
  // Two products into one C-block, with a gap before it.
  void add_products(Shape shape, bool b_transposed) {
    const auto [m, n, k] = shape;
    const int c_at = add_block(expected, m * n + 1) + 1;
    for (int repeat = 0; repeat < 2; ++repeat, ++size) {
      const std::vector<Value> rows = draw(m), columns = draw(n), a_depth = draw(k), b_depth = draw(k);
      const int a_at = add_block(a, m * k);
      const int b_at = add_block(b, k * n);
      Value dot = 0;
      for (int p = 0; p < k; ++p) {
        dot += at(a_depth, p) * at(b_depth, p);
        for (int i = 0; i < m; ++i) add(a, a_at + p * m + i, at(rows, i) * at(a_depth, p));
        for (int j = 0; j < n; ++j)
          add(b, b_at + (b_transposed ? p * n + j : j * k + p), at(b_depth, p) * at(columns, j));
      }
      for (int j = 0; j < n; ++j) {
        for (int i = 0; i < m; ++i) add(expected, c_at + j * m + i, at(rows, i) * dot * at(columns, j));
      }
      if (!problem_.is_uniform()) stack.insert(stack.end(), {m, b_transposed ? n : -n, k});
      stack.insert(stack.end(), {a_at, b_at, c_at});
    }
  }

  std::vector<Value> draw(int count) {
    const auto small = [&] { return static_cast<double>(random_() % 4 + 1) * (random_() % 2 == 0 ? 1 : -1); };
    std::vector<Value> values(static_cast<std::size_t>(count));
    for (Value& value : values) value = {small(), parts_ == 2 ? small() : 0};
    return values;
  }

  static Value at(const std::vector<Value>& values, int index) { return values[static_cast<std::size_t>(index)]; }

  int add_block(std::vector<Real>& array, int elements) const {
    const std::size_t first = array.size() / parts_;
    array.resize((first + static_cast<std::size_t>(elements)) * parts_);
    return static_cast<int>(first);
  }

  void add(std::vector<Real>& array, int index, Value value) const {
    Real* element = &array[static_cast<std::size_t>(index) * parts_];
    element[0] += static_cast<Real>(value.real());
    if (parts_ == 2) element[1] += static_cast<Real>(value.imag());
  }

  Problem problem_;
  std::size_t parts_;
  std::minstd_rand random_;
};

template <class T>
struct Uploaded : OwnedMemory {
  Uploaded(Stream& stream, const std::vector<T>& values) : OwnedMemory(stream.device(), values.size() * sizeof(T)) {
    upload(stream, values.data(), view(), values.size() * sizeof(T));
  }
};

template <class Real>
std::string run_known_case(Stream& stream, Plan& plan) {
  const KnownCase<Real> known(plan.problem());
  std::vector<Real> result(known.expected.size());
  const Uploaded<Real> a(stream, known.a), b(stream, known.b), c(stream, result);
  const Uploaded<int> stack(stream, known.stack);
  plan.launch(stream, stack.view(), 0, {known.size, 1}, {a.view(), b.view(), c.view()}, nullptr);
  download(stream, c.view(), result.data(), result.size() * sizeof(Real));
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (result[i] != known.expected[i])
      return formatted("value {} of C is {}, not {}", i, result[i], known.expected[i]);
  }
  return "";
}

}  // namespace

std::string check_on_first_use(Device& device, Plan& plan) {
  const ScopedStream stream(device, "first-use check");
  const UnprofiledScope unprofiled;
  try {
    return is_double(plan.problem().type) ? run_known_case<double>(*stream, plan)
                                          : run_known_case<float>(*stream, plan);
  } catch (const std::exception&) {
    // Only the check's own stream has lost anything: to the caller this is a refusal.
    const Error error = current_error();
    if (error.status() == Status::out_of_memory) throw;
    fail(Status::build, "{} ({}) does not run: {}", describe(plan.problem()), plan.choice().variant, error.what());
  }
}

}  // namespace xs::smm
