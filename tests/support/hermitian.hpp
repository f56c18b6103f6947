// Matrices of all four types, and plain products on the host by which to judge LAPACK's routines.
#pragma once

#include <complex>

#include "support/symmetric.hpp"

namespace xs::test {

using Complex = std::complex<double>;

template <class T>
inline constexpr bool kIsComplex = !std::is_floating_point_v<T>;
template <class T>
inline constexpr double kEps = std::numeric_limits<decltype(std::real(T()))>::epsilon();

struct Full {
  Full(int order, const std::function<Complex(int, int)>& element) : n(order) {
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < n; ++i) values.push_back(element(i, j));
    }
  }

  Complex operator()(int i, int j) const { return values[i + j * n]; }
  [[nodiscard]] Full adjoint() const {
    return {n, [&](int i, int j) { return std::conj((*this)(j, i)); }};
  }
  // In plain reals, since the tests are not optimised.
  Full operator*(const Full& other) const {
    return {n, [&](int i, int j) {
              const auto *a = reinterpret_cast<const double*>(&values[i]),
                         *b = reinterpret_cast<const double*>(&other.values[j * n]);
              double re = 0, im = 0;
              for (long k = 0; k < 2L * n; k += 2) {
                re += a[k * n] * b[k] - a[k * n + 1] * b[k + 1];
                im += a[k * n] * b[k + 1] + a[k * n + 1] * b[k];
              }
              return Complex(re, im);
            }};
  }
  [[nodiscard]] double norm() const {
    return norm_of(n, [&](int i, int j) { return std::abs((*this)(i, j)); });
  }

  int n;
  std::vector<Complex> values;
};

template <class T>
Full diagonal_matrix(const std::vector<T>& elements, int n) {
  return {n, [&](int i, int j) { return i == j ? Complex(elements[i]) : 0; }};
}
inline Full identity(int n) { return diagonal_matrix(std::vector(n, 1.0), n); }

// |found - expected| / (|expected| n eps), as LAPACK's tests count.
template <class T>
double distance(const Full& found, const Full& expected) {
  const double difference = norm_of(found.n, [&](int i, int j) { return std::abs(found(i, j) - expected(i, j)); });
  return difference == 0 ? 0 : difference / expected.norm() / found.n / kEps<T>;
}

// With `shift` added to its diagonal.
template <class T>
Full random_hermitian(int n, double shift = 0) {
  const Full any(n, [](int, int) { return Complex(random_real(), kIsComplex<T> ? random_real() : 0); });
  return {n, [&](int i, int j) { return (any(i, j) + std::conj(any(j, i))) / 2.0 + (i == j ? shift : 0); }};
}

// One triangle of a matrix as a caller stores it, with NaN in the other and in the padding.
template <class T>
struct Stored {
  Stored(const Full& matrix, bool upper) : n(matrix.n), ld(n + 3), is_upper(upper), values(ld * n, T(NAN)) {
    for (int j = 0; j < n; ++j) {
      for (int i = is_upper ? 0 : j; i < (is_upper ? j + 1 : n); ++i) set(i, j, matrix(i, j));
    }
  }

  void set(int i, int j, Complex value) {
    if constexpr (kIsComplex<T>) values[i + j * ld] = T(value);
    if constexpr (!kIsComplex<T>) values[i + j * ld] = static_cast<T>(value.real());
  }
  [[nodiscard]] Full whole() const {
    return {n, [&](int i, int j) { return Complex(values[i + j * ld]); }};
  }
  [[nodiscard]] Full triangle() const {
    return {n, [&](int i, int j) { return (is_upper ? i <= j : i >= j) ? Complex(values[i + j * ld]) : 0; }};
  }
  [[nodiscard]] Full hermitian() const {
    const Full half = triangle();
    return {n, [&](int i, int j) { return i == j ? half(i, i).real() : half(i, j) + std::conj(half(j, i)); }};
  }
  // The matrix of which this is the Cholesky factor.
  [[nodiscard]] Full squared() const {
    const Full half = triangle();
    return is_upper ? half.adjoint() * half : half * half.adjoint();
  }
  [[nodiscard]] long poisoned() const {
    return std::ranges::count_if(values, [](T value) { return std::isnan(std::real(value)); });
  }

  int n;
  long ld;
  bool is_upper;
  std::vector<T> values;
};

}  // namespace xs::test
