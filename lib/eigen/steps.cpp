#include "eigen/steps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "eigen/divide_and_conquer.hpp"
#include "eigen/generalized.hpp"

namespace xs::eigen {
namespace {

// The largest magnitude in the lower triangle, and the first row that has it, counted from 1.
struct Largest {
  double magnitude;
  std::ptrdiff_t row;
};

Largest measure(Workspace& work, const Matrix& a, const Matrix& spare) {
  work.launch(work.kernels.measure_rows, work.n, array_of(a), work.ld, work.n, array_of(spare));
  const std::vector<double> rows = work.fetch(spare.column_block(0, 1));
  const auto largest = std::max_element(rows.begin(), rows.end());
  return {*largest, largest - rows.begin() + 1};
}

double finite_magnitude(Workspace& work, const Matrix& a, const Matrix& spare, const char* name) {
  const Largest largest = measure(work, a, spare);
  if (std::isinf(largest.magnitude)) {
    fail(Status::argument, "{} has a NaN or an infinity in row {} of {}", name, largest.row, work.n);
  }
  return largest.magnitude;
}

void scale_back(std::vector<double>& values, int exponent, ElementType type) {
  const double limit = is_double(type) ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  for (double& value : values) {
    value = std::ldexp(value, exponent);
    if (std::abs(value) > limit) fail(Status::argument, "the eigenvalues overflow: scale A down");
  }
}

}  // namespace

Solution solve_in_place(Workspace& work, const Matrix& a, const std::optional<Matrix>& b) {
  std::array squares = {work.take_square(), work.take_square(), work.take_square()};
  double magnitude = finite_magnitude(work, a, squares[0], "A");
  std::optional<Scaling> scaling;
  if (b) {
    finite_magnitude(work, *b, squares[0], "B");
    scaling = reduce_to_standard(work, a, *b, squares[0]);
    magnitude = measure(work, a, squares[0]).magnitude;
    if (std::isinf(magnitude)) fail(Status::argument, "the eigenvalues overflow: B is too nearly singular beside A");
  }
  const int exponent = magnitude > 0 ? std::ilogb(magnitude) : 0;
  work.copy_lower(a, a, Image::lower, -exponent);

  std::vector<double> values = solve_tridiagonal(work, tridiagonalize(work, a), squares);
  scale_back(values, exponent - (scaling ? scaling->exponent : 0), work.type);
  apply_reflectors(work, a, squares[0], squares[1], squares[2]);
  if (b) transform_back(work, *scaling, *b, squares[0]);
  work.stream.synchronize();
  return {std::move(values), squares[0]};
}

}  // namespace xs::eigen
