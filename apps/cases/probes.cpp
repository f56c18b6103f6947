#include "cases/probes.hpp"

#include <algorithm>
#include <cmath>

#include "cases/device_values.hpp"

namespace xs::apps {
namespace {

using blas::Band;
using blas::HostMatrix;
using blas::Index;
using blas::Scalar;

double* parts_at(const HostMatrix& matrix, Index row, Index column) {
  return reinterpret_cast<double*>(matrix.data.pointer) +
         (row * matrix.row_stride + column * matrix.column_stride) * parts_of(matrix.type);
}

// In the order in which the elements lie in memory.
template <class Visit>
void for_each_in(const HostMatrix& matrix, Band band, const Visit& visit) {
  const bool by_rows = matrix.row_stride != 1;
  const Index lines = by_rows ? matrix.rows : matrix.columns, length = by_rows ? matrix.columns : matrix.rows;
  if (by_rows) band = band.transposed();
  for (Index line = 0; line < lines; ++line) {
    const Index end = std::min(length, line + band.highest + 1);
    for (Index at = std::max<Index>(0, line + band.lowest); at < end; ++at) by_rows ? visit(line, at) : visit(at, line);
  }
}

}  // namespace

Scalar element_of(const HostMatrix& matrix, Index row, Index column) {
  const double* parts = parts_at(matrix, row, column);
  return {parts[0], !is_complex(matrix.type) ? 0 : matrix.is_conjugated ? -parts[1] : parts[1]};
}

void set_element(const HostMatrix& matrix, Index row, Index column, Scalar value) {
  double* parts = parts_at(matrix, row, column);
  parts[0] = value.real();
  if (is_complex(matrix.type)) parts[1] = value.imag();
}

Probe random_probe(Index length) {
  Probe probe;
  for (const double value : random_values(ElementType::real8, static_cast<std::size_t>(length), 9))
    probe.emplace_back((value + std::copysign(1, value)) / 2);
  return probe;
}

Probe times(const HostMatrix& a, const Probe& x, Band band) {
  Probe y(static_cast<std::size_t>(a.rows));
  for_each_in(a, band,
              [&, from = x.data(), to = y.data()](Index i, Index j) { to[i] += element_of(a, i, j) * from[j]; });
  return y;
}

Probe symmetric_times(const HostMatrix& a, const Probe& x, Band triangle, bool is_hermitian) {
  Probe y(x.size());
  for_each_in(a, triangle, [&, from = x.data(), to = y.data()](Index i, Index j) {
    const Scalar element = element_of(a, i, j);
    to[i] += (is_hermitian && i == j ? element.real() : element) * from[j];
    if (i != j) to[j] += (is_hermitian ? std::conj(element) : element) * from[i];
  });
  return y;
}

Probe combined(Scalar alpha, const Probe& x, Scalar beta, const Probe& y) {
  Probe sum(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) sum[i] = alpha * x[i] + (beta == 0.0 ? 0 : beta * y[i]);
  return sum;
}

double relative_error(const Probe& actual, const Probe& expected, double usual) {
  double difference = 0, magnitude = usual;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const Scalar gap = actual[i] - expected[i];
    if (std::isnan(gap.real() + gap.imag())) return INFINITY;
    difference = std::max(difference, std::abs(gap));
    magnitude = std::max(magnitude, std::abs(expected[i]));
  }
  return difference / magnitude;
}

void poison_outside(const HostMatrix& matrix, Band triangle) {
  if (triangle == blas::kWhole) return;
  for_each_in(matrix, triangle.transposed().without_diagonal(), [&](Index i, Index j) {
    set_element(matrix, i, j, {NAN, NAN});
  });
}

bool is_poisoned_outside(const HostMatrix& matrix, Band triangle) {
  bool is_poisoned = true;
  if (triangle != blas::kWhole) {
    for_each_in(matrix, triangle.transposed().without_diagonal(),
                [&](Index i, Index j) { is_poisoned = is_poisoned && std::isnan(*parts_at(matrix, i, j)); });
  }
  return is_poisoned;
}

}  // namespace xs::apps
