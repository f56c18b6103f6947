// Symmetric test matrices, and a judge of eigenpairs that shares nothing with the solver.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace xs::test {

// Column-major, without padding.
struct Square {
  explicit Square(int order) : n(order), values(static_cast<std::size_t>(order) * order) {}

  double& operator()(int i, int j) { return values[i + static_cast<std::size_t>(j) * n]; }
  double operator()(int i, int j) const { return values[i + static_cast<std::size_t>(j) * n]; }

  int n;
  std::vector<double> values;
};

// `element` is asked for i >= j.
inline Square symmetric(int n, const std::function<double(int, int)>& element) {
  Square a(n);
  for (int j = 0; j < n; ++j) {
    for (int i = j; i < n; ++i) a(j, i) = a(i, j) = element(i, j);
  }
  return a;
}

inline double random_real() {
  thread_local std::mt19937_64 engine(7);
  return std::uniform_real_distribution(-1.0, 1.0)(engine);
}

inline Square random_symmetric(int n, double scale = 1) {
  return symmetric(n, [&](int, int) { return scale * random_real(); });
}

// A diagonal matrix after some random reflections.
inline Square with_spectrum(int n, const std::function<double(int)>& eigenvalue) {
  Square a = symmetric(n, [&](int i, int j) { return i == j ? eigenvalue(i) : 0; });
  for (int round = 0; round < 4; ++round) {
    std::vector<double> v(n), w(n);
    double vv = 0, vw = 0;
    for (double& x : v) vv += std::pow(x = random_real(), 2);
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < n; ++i) w[j] += 2 / vv * a(i, j) * v[i];
      vw += v[j] * w[j];
    }
    for (int i = 0; i < n; ++i) w[i] -= vw / vv * v[i];
    a = symmetric(n, [&](int i, int j) { return a(i, j) - v[i] * w[j] - w[i] * v[j]; });
  }
  return a;
}

inline Square positive_definite(int n) {
  return with_spectrum(n, [](int) { return 2 + random_real(); });
}

// x' y
inline Square inner_products(const Square& x, const Square& y) {
  Square product(x.n);
  for (int j = 0; j < x.n; ++j) {
    for (int i = 0; i < x.n; ++i) {
      const double *left = &x.values[static_cast<std::size_t>(i) * x.n], *const end = left + x.n;
      const double* right = &y.values[static_cast<std::size_t>(j) * x.n];
      double sum = 0;
      while (left != end) sum += *left++ * *right++;
      product(i, j) = sum;
    }
  }
  return product;
}

// The 1-norm; infinite if an element is NaN.
inline double norm_of(int n, const std::function<double(int, int)>& element) {
  double norm = 0;
  for (int j = 0; j < n; ++j) {
    double sum = 0;
    for (int i = 0; i < n; ++i) sum += std::abs(element(i, j));
    norm = std::isnan(sum) ? std::numeric_limits<double>::infinity() : std::max(norm, sum);
  }
  return norm;
}

template <class T>
inline constexpr T kPoison = std::numeric_limits<T>::quiet_NaN();

template <class T>
bool have_same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

// The arguments of a call. Upper triangles, padding and W are NaN.
template <class T>
struct Eigenproblem {
  explicit Eigenproblem(const Square& matrix, const Square& metric = Square(0))
      : n(matrix.n), lda(n + 3), ldb(n + 1), a(stored(matrix, lda)), b(stored(metric, ldb)), w(n + 1, kPoison<T>) {}

  bool operator==(const Eigenproblem& other) const {
    return have_same_bits(a, other.a) && have_same_bits(b, other.b) && have_same_bits(w, other.w);
  }

  // In units of n eps, as LAPACK's tests count: |A X - B X W| / (|A| n eps) and |X' B X - I| / (n eps).
  [[nodiscard]] std::pair<double, double> errors_of(const Eigenproblem& solved) const {
    Square x(n);
    for (int j = 0; j < n; ++j) std::copy_n(&solved.a[j * lda], n, &x(0, j));
    const Square matrix = restored(a, lda), ax = inner_products(matrix, x);
    const Square bx = b.empty() ? x : inner_products(restored(b, ldb), x), xbx = inner_products(x, bx);
    const double unit = n * static_cast<double>(std::numeric_limits<T>::epsilon());
    const double residual = norm_of(n, [&](int i, int j) { return ax(i, j) - bx(i, j) * solved.w[j]; });
    return {residual == 0 ? 0 : residual / norm_of(n, matrix) / unit,
            norm_of(n, [&](int i, int j) { return xbx(i, j) - (i == j ? 1 : 0); }) / unit};
  }

  // The largest |A x - w B x| / ((|A| + |w| |B|) |x|), in units of n eps: how far A and B would have to move to make an
  // eigenpair exact. A, B and x are first scaled so that B has a unit diagonal, since a norm hides their small rows.
  [[nodiscard]] double backward_error_of(const Eigenproblem& solved) const {
    using Wide = long double;
    std::vector<Wide> roots(n), matrix(n * n), metric(n * n), x(n);
    for (int i = 0; i < n; ++i) roots[i] = std::sqrt(Wide{b[i + i * ldb]});
    Wide norm_a = 0, norm_b = 0, worst = 0;
    for (int j = 0; j < n; ++j) {
      Wide sum_a = 0, sum_b = 0;
      for (int i = 0; i < n; ++i) {
        sum_a += std::abs(matrix[i + j * n] = a[std::max(i, j) + std::min(i, j) * lda] / roots[i] / roots[j]);
        sum_b += std::abs(metric[i + j * n] = b[std::max(i, j) + std::min(i, j) * ldb] / roots[i] / roots[j]);
      }
      norm_a = std::max(norm_a, sum_a), norm_b = std::max(norm_b, sum_b);
    }
    for (int k = 0; k < n; ++k) {
      const Wide value = solved.w[k];
      Wide squares = 0, length = 0;
      for (int i = 0; i < n; ++i) length += std::pow(x[i] = solved.a[i + k * lda] * roots[i], 2);
      for (int j = 0; j < n; ++j) {
        const Wide *of_a = &matrix[j * n], *of_b = &metric[j * n], *of_x = x.data();
        Wide residual = 0;
        for (int i = 0; i < n; ++i) residual += (of_a[i] - value * of_b[i]) * of_x[i];
        squares += residual * residual;
      }
      const Wide error = std::sqrt(squares / length) / (norm_a + std::abs(value) * norm_b);
      worst = std::isnan(error) ? std::numeric_limits<Wide>::infinity() : std::max(worst, error);
    }
    return static_cast<double>(worst / n / std::numeric_limits<T>::epsilon());
  }

  void expect_solution(const Eigenproblem& solved) const {
    EXPECT_TRUE(std::isnan(solved.w[n])) << "W is written beyond its end";
    if (n == 0) return;
    const auto [residual, orthogonality] = errors_of(solved);
    EXPECT_LT(residual, 50);
    EXPECT_LT(orthogonality, 50);
    EXPECT_TRUE(std::is_sorted(solved.w.begin(), solved.w.begin() + n));
    EXPECT_EQ(count_poison(solved.a), (lda - n) * n) << "the padding of A is written";
    if (!b.empty()) expect_factor(solved.b);
  }

  int n;
  long lda, ldb;
  std::vector<T> a, b, w;

 private:
  static std::vector<T> stored(const Square& matrix, long leading) {
    std::vector<T> values(leading * matrix.n, kPoison<T>);
    for (int j = 0; j < matrix.n; ++j) {
      for (int i = j; i < matrix.n; ++i) values[i + j * leading] = static_cast<T>(matrix(i, j));
    }
    return values;
  }

  [[nodiscard]] Square restored(const std::vector<T>& values, long leading) const {
    return symmetric(n, [&](int i, int j) { return values[i + j * leading]; });
  }

  static long count_poison(const std::vector<T>& values) {
    return std::count_if(values.begin(), values.end(), [](T value) { return std::isnan(value); });
  }

  void expect_factor(const std::vector<T>& factor) const {
    Square transposed(n);
    for (int j = 0; j < n; ++j) {
      for (int i = j; i < n; ++i) transposed(j, i) = factor[i + j * ldb];
    }
    const Square metric = restored(b, ldb), product = inner_products(transposed, transposed);
    EXPECT_LT(norm_of(n, [&](int i, int j) { return product(i, j) - metric(i, j); }),
              4.0 * n * std::numeric_limits<T>::epsilon() * norm_of(n, metric));
    EXPECT_EQ(count_poison(factor), count_poison(b)) << "B is written outside its lower triangle";
  }
};

}  // namespace xs::test
