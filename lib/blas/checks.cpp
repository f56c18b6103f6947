// The first-use checks of GEMM and of the helpers.
#include <algorithm>

#include "blas/sequence.hpp"
#include "select/known_answer.hpp"

namespace xs::blas {
namespace {

using Element = std::function<Scalar(Index row, Index column)>;

class Operand {
 public:
  Operand(Stream& stream, ElementType type, Index rows, Index columns, Element element, bool by_rows = false)
      : at(std::move(element)),
        matrix{{}, type, rows, columns, by_rows ? columns : 1, by_rows ? 1 : rows},
        array_(stream, type, values_of(at)) {
    matrix.data = array_.view();
  }

  [[nodiscard]] std::string mismatch(const Element& expected) const { return array_.mismatch(values_of(expected)); }

  Element at;  // as it was uploaded
  Matrix matrix;

 private:
  [[nodiscard]] KnownValues values_of(const Element& element) const {
    KnownValues values(static_cast<std::size_t>(matrix.rows * matrix.columns));
    for (Index j = 0; j < matrix.columns; ++j) {
      for (Index i = 0; i < matrix.rows; ++i)
        values[static_cast<std::size_t>(i * matrix.row_stride + j * matrix.column_stride)] = element(i, j);
    }
    return values;
  }

  KnownArray array_;
};

// Both parts of each factor take part, where the type has two.
struct Check {
  Check(Stream& stream, ElementType element_type)
      : type(element_type),
        alpha(2, is_complex(type) ? 1 : 0),
        beta(3, is_complex(type) ? -1 : 0),
        sequence(stream, stream.device().state<Kernels>()) {
    sequence.perform(nullptr);
  }

  [[nodiscard]] Element numbers(Index salt) const {
    return [=, type = type](Index i, Index j) { return whole_number(type, i, j, salt); };
  }
  [[nodiscard]] Operand operand(Index rows, Index columns, Element element, bool by_rows = false) const {
    return {sequence.stream(), type, rows, columns, std::move(element), by_rows};
  }

  ElementType type;
  Scalar alpha, beta;
  Sequence sequence;
};

std::string check_gemm(Check& check, Gemm::Plan& plan, const OperandForm& form) {
  // More than a tile, and more than all stages hold, each with a ragged end.
  const Index rest = form.is_aligned ? 4 : 3, k = 160 + rest;
  const Index m = std::min(plan.tile.rows, 256) + rest, n = std::min(plan.tile.columns, 128) + rest;
  const Operand a = check.operand(m, k, check.numbers(0), form.a_by_rows);
  const Operand b = check.operand(n, k, check.numbers(1), form.b_by_rows), c = check.operand(m, n, check.numbers(2));
  launch_gemm(check.sequence, plan, {check.alpha, a.matrix, b.matrix.transposed(), check.beta, c.matrix}, k,
              form.conjugates_a ? kConjugateA : 0);

  // The numbers repeat, so that few sums are needed here.
  constexpr Index kPeriod = 13;
  std::array<Scalar, kPeriod * kPeriod> sums{};
  for (Index pair = 0; pair < kPeriod * kPeriod; ++pair) {
    for (Index p = 0; p < k; ++p) {
      const Scalar left = a.at(pair % kPeriod, p);
      sums.at(static_cast<std::size_t>(pair)) += (form.conjugates_a ? std::conj(left) : left) * b.at(pair / kPeriod, p);
    }
  }
  return c.mismatch([&](Index i, Index j) {
    return check.alpha * sums.at(static_cast<std::size_t>(i % kPeriod + j % kPeriod * kPeriod)) +
           check.beta * c.at(i, j);
  });
}

// More rows than a work-group of any variant covers.
constexpr Index kTall = 2100;

std::string check_combine(Check& check, Helpers::Plan& plan) {
  constexpr Index kColumns = 3;
  const Operand terms = check.operand(kTall, 2 * kColumns, check.numbers(0));
  const Operand c = check.operand(kTall, kColumns, check.numbers(1));
  launch_combine(check.sequence, plan,
                 {check.alpha, terms.matrix.column_block(0, kColumns).conjugated(), 2, check.beta, c.matrix, kLower});
  return c.mismatch([&](Index i, Index j) {
    const Scalar sum = std::conj(terms.at(i, j) + terms.at(i, kColumns + j));
    return i < j ? c.at(i, j) : check.alpha * sum + check.beta * c.at(i, j);
  });
}

std::string check_mirror(Check& check, Helpers::Plan& plan) {
  constexpr Index kOrder = 37;
  const Operand a = check.operand(kOrder, kOrder, check.numbers(0));
  const Operand whole = check.operand(kOrder, kOrder, check.numbers(1));
  launch_mirror(check.sequence, plan, a.matrix, whole.matrix, true);
  return whole.mismatch([&](Index i, Index j) {
    return i == j ? a.at(i, i).real() : i > j ? a.at(i, j) : std::conj(a.at(j, i));
  });
}

std::string check_gemv(Check& check, Helpers::Plan& plan) {
  constexpr Index kRows = 300, kDepth = 75;
  for (const bool by_rows : {false, true}) {
    const Operand a = check.operand(kRows, kDepth, check.numbers(0), by_rows);
    const Operand x = check.operand(kDepth, 1, check.numbers(1)), y = check.operand(kRows, 1, check.numbers(2));
    launch_gemv(check.sequence, plan, {check.alpha, a.matrix, x.matrix, check.beta, y.matrix}, kDepth,
                by_rows ? kConjugateA : 0);
    std::string wrong = y.mismatch([&](Index i, Index /*j*/) {
      Scalar sum = 0;
      for (Index p = 0; p < kDepth; ++p) sum += (by_rows ? std::conj(a.at(i, p)) : a.at(i, p)) * x.at(p, 0);
      return check.alpha * sum + check.beta * y.at(i, 0);
    });
    if (!wrong.empty()) return wrong;
  }
  return "";
}

// Multiplying and then solving gives C back, since dividing by these diagonal elements is exact.
std::string check_triangular(Check& check, Helpers::Plan& plan) {
  const Index order = plan.shape.order - 3;
  const std::array<Scalar, 3> diagonal = {-1, 2, is_complex(check.type) ? Scalar(1, 1) : 0.5};
  const Operand a = check.operand(order, order, [&](Index i, Index j) {
    return i == j ? diagonal.at(static_cast<std::size_t>(i % 3)) : whole_number(check.type, i, j, 0);
  });
  const Operand c = check.operand(order, plan.shape.width + 1, check.numbers(1));
  launch_triangular(check.sequence, plan, {Routine::trmm, check.alpha, a.matrix, {}, 0, c.matrix, kLower});
  std::string wrong = c.mismatch([&](Index i, Index j) {
    Scalar sum = 0;
    for (Index p = 0; p <= i; ++p) sum += a.at(i, p) * c.at(p, j);
    return check.alpha * sum;
  });
  if (!wrong.empty()) return wrong;
  launch_triangular(check.sequence, plan, {Routine::trsm, check.beta, a.matrix, {}, 0, c.matrix, kLower});
  return c.mismatch([&](Index i, Index j) { return check.alpha * check.beta * c.at(i, j); });
}

}  // namespace

std::string Gemm::check(Stream& stream, Plan& plan) {
  Check check(stream, plan.problem.type);
  if (plan.is_for_one_form) return check_gemm(check, plan, plan.problem.form);
  const std::string wrong = check_gemm(check, plan, {.b_by_rows = true});
  return wrong.empty() ? check_gemm(check, plan, {.a_by_rows = true, .conjugates_a = true}) : wrong;
}

std::string Helpers::check(Stream& stream, Plan& plan) {
  Check check(stream, plan.problem.type);
  constexpr std::array kChecks = {check_combine, check_mirror, check_gemv, check_triangular};
  return kChecks.at(static_cast<std::size_t>(plan.problem.helper))(check, plan);
}

}  // namespace xs::blas
