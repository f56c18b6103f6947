#include "cases/helper_case.hpp"

#include <cmath>

#include "blas/blas.hpp"

namespace xs::apps {
namespace {

using blas::Index;
using blas::Routine;
using blas::Scalar;

// A column-major matrix on the host.
struct Dense {
  Dense(ElementType type, Index height, Index width, unsigned seed)
      : parts(parts_of(type)),
        rows(height),
        values(random_values(type, static_cast<std::size_t>(rows * width), seed)) {}

  Scalar operator()(Index i, Index j) const { return {values[at(i, j)], parts == 2 ? values[at(i, j) + 1] : 0}; }
  void set(Index i, Index j, Scalar value) {
    values[at(i, j)] = value.real();
    if (parts == 2) values[at(i, j) + 1] = value.imag();
  }
  [[nodiscard]] std::size_t at(Index i, Index j) const { return static_cast<std::size_t>((i + j * rows) * parts); }

  Index parts, rows;
  std::vector<double> values;
};

Scalar element_of_a(Routine routine, const Dense& a, Index i, Index j) {
  if (is_triangular(routine)) return i >= j ? a(i, j) : 0;
  if (routine == Routine::hemm) return i > j ? a(i, j) : i == j ? a(i, i).real() : std::conj(a(j, i));
  return routine == Routine::symm && i < j ? a(j, i) : a(i, j);
}

// Writes row after row into `c`, so that trsm finds the rows that it has solved.
void compute_on_host(const blas::Call& call, const Dense& a, const Dense& b, Dense& c) {
  const Routine routine = call.routine;
  for (Index j = 0; j < call.c.columns; ++j) {
    for (Index i = 0; i < a.rows; ++i) {
      Scalar sum = 0;
      if (routine == Routine::axpy) {
        c.set(i, j, call.alpha * a(i, j) + call.beta * c(i, j));
      } else if (routine == Routine::trsm) {
        for (Index p = 0; p < i; ++p) sum += a(i, p) * c(p, j);
        c.set(i, j, (call.alpha * b(i, j) - sum) / a(i, i));
      } else {
        for (Index p = 0; p < a.rows; ++p) sum += element_of_a(routine, a, i, p) * b(p, j);
        c.set(i, j, call.alpha * sum);
      }
    }
  }
}

}  // namespace

HelperCase::HelperCase(Stream& stream, Routine routine, ElementType type, Index m, Index n)
    : CaseOn(stream, {std::string(name_of(routine)), std::string(name_of(type)),
                      formatted("{} {}x{}", name_of(routine), m, n), m}) {
  Dense a(type, m, m, 1), c(type, m, n, 2);
  const Dense b = c;  // the triangular routines find their B in C
  // A heavy diagonal keeps the system well conditioned.
  for (Index i = 0; routine == Routine::trsm && i < m; ++i) a.set(i, i, static_cast<double>(m + i) + Scalar(0, 1));
  const auto on_device = [&](std::optional<DeviceValues>& array, const Dense& matrix, Index columns) {
    return blas::Matrix::column_major(array.emplace(stream, type, matrix.values).view(), type, m, columns, m);
  };
  call_ = {routine,
           {1.5, is_complex(type) ? -0.5 : 0},
           on_device(a_, a, routine == Routine::axpy ? n : m),
           has_b(routine) ? on_device(b_, b, n) : blas::Matrix(),
           routine == Routine::axpy ? 0.75 : 0,
           on_device(c_, c, n),
           is_triangular(routine) || is_symmetric_product(routine) ? blas::kLower : blas::kWhole};
  work_.flops = call_.flops(), work_.bytes = call_.bytes();
  initial_c_ = c.values;
  compute_on_host(call_, a, b, c);
  expected_ = std::move(c.values);
}

void HelperCase::run() { blas::run(stream_, kernels(), call_); }

Check HelperCase::check() {
  has_b(call_.routine) ? c_->poison(stream_) : c_->upload(stream_, initial_c_);
  run();
  const double error = relative_error(c_->download(stream_), expected_);
  return {error, error <= sum_tolerance(call_.c.type, static_cast<double>(call_.a.columns))};
}

// One column keeps the symmetric product on gemv, and no variant hands a triangle of this order to GEMM.
Cases HelperCase::self_tests(Stream& stream, ElementType type) {
  const auto make = [&](Routine routine, Index m, Index n) {
    return std::make_unique<HelperCase>(stream, routine, type, m, n);
  };
  return cases_of(make(Routine::axpy, 301, 7), make(Routine::gemv, 301, 1),
                  make(is_complex(type) ? Routine::hemm : Routine::symm, 77, 1), make(Routine::trmm, 31, 19),
                  make(Routine::trsm, 31, 19));
}

}  // namespace xs::apps
