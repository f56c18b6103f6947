// Freivalds' check: a result is multiplied with a random vector, and so are its factors, one after the other. That
// takes the host as long as reading the matrices, and every element has a part in the outcome.
#pragma once

#include <vector>

#include "blas/matrix.hpp"

namespace xs::apps {

using Probe = std::vector<blas::Scalar>;

// The host holds every matrix in double precision.
constexpr ElementType widened(ElementType type) {
  return is_complex(type) ? ElementType::complex8 : ElementType::real8;
}
inline blas::HostView host_view(std::vector<double>& values) { return {reinterpret_cast<std::byte*>(values.data())}; }
blas::Scalar element_of(const blas::HostMatrix& matrix, blas::Index row, blas::Index column);
void set_element(const blas::HostMatrix& matrix, blas::Index row, blas::Index column, blas::Scalar value);

// Of magnitudes from 1/2 to 1, so that no column is overlooked.
Probe random_probe(blas::Index length);

// A x, with zeros outside `band`.
Probe times(const blas::HostMatrix& a, const Probe& x, blas::Band band = blas::kWhole);
// A x, where only `triangle` of the symmetric or Hermitian A is stored.
Probe symmetric_times(const blas::HostMatrix& a, const Probe& x, blas::Band triangle, bool is_hermitian);
// alpha x + beta y
Probe combined(blas::Scalar alpha, const Probe& x, blas::Scalar beta = 0, const Probe& y = {});

// The largest difference over the largest expected magnitude, or over `usual` if that is larger: a probe of few
// elements may be small by chance. Infinite for a NaN.
double relative_error(const Probe& actual, const Probe& expected, double usual = 0);

// Puts NaN outside the triangle, where a routine must neither read nor write.
void poison_outside(const blas::HostMatrix& matrix, blas::Band triangle);
bool is_poisoned_outside(const blas::HostMatrix& matrix, blas::Band triangle);

}  // namespace xs::apps
